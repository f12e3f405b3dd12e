package export

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
)

const (
	// unfinished is the folder, inside the one asked for, that holds the files until all are written.
	unfinished  = "INCOMPLETE"
	namesAtOnce = 1024
)

// folder keeps files under a root, which no name can lead out of.
type folder struct{ root *os.Root }

// NewFolderWriter starts a standoff export to a folder that is new or empty, so that it never replaces a file or mixes
// with an earlier export. A later result for a PMID replaces an earlier one.
func NewFolderWriter(name string) (*Writer, error) {
	if err := os.MkdirAll(name, 0o777); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(name)
	if err != nil {
		return nil, err
	}
	f := &folder{root}
	held, err := f.someNames(".")
	if len(held) > 0 {
		err = fmt.Errorf("%s is not empty: standoff needs a new or empty folder", name)
	} else if err == nil {
		err = root.Mkdir(unfinished, 0o777)
	}
	if err != nil {
		return nil, errors.Join(err, root.Close())
	}
	format, _ := Lookup(Standoff)
	format.open = func(_ io.Writer, report *Report) encoder { return &corpus{f, report} }
	return format.NewWriter(nil), nil
}

func (f *folder) put(name string, content []byte) error {
	return f.root.WriteFile(path.Join(unfinished, name), content, 0o666)
}

func (f *folder) withdraw(name string) error {
	if err := f.root.Remove(path.Join(unfinished, name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (f *folder) finish() (err error) {
	defer func() { err = errors.Join(err, f.root.Close()) }()
	for {
		names, err := f.someNames(unfinished)
		if err != nil {
			return err
		}
		if len(names) == 0 {
			return f.root.Remove(unfinished)
		}
		for _, name := range names {
			if err := f.root.Rename(path.Join(unfinished, name), name); err != nil {
				return err
			}
		}
	}
}

// abort leaves the folder empty, ready for another try. What it cannot remove is plainly incomplete.
func (f *folder) abort() {
	_ = f.root.RemoveAll(unfinished)
	_ = f.root.Close()
}

func (f *folder) someNames(within string) ([]string, error) {
	listing, err := f.root.Open(within)
	if err != nil {
		return nil, err
	}
	names, err := listing.Readdirnames(namesAtOnce)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return names, errors.Join(err, listing.Close())
}
