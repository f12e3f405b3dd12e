package export

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"io"
	"time"
)

// archive keeps files in a gzipped tar. Unlike a zip file it needs no list of them in memory, and gzip's ending tells
// a whole one from one that is cut short.
type archive struct {
	packer *gzip.Writer
	files  *tar.Writer
	made   time.Time
}

func newStandoffArchive(out io.Writer, report *Report) encoder {
	packer := gzip.NewWriter(out)
	return &corpus{&archive{packer, tar.NewWriter(packer), time.Now()}, report}
}

func (a *archive) put(name string, content []byte) error {
	header := tar.Header{Name: "standoff/" + name, Mode: 0o644, Size: int64(len(content)), ModTime: a.made.Truncate(time.Second)}
	if err := a.files.WriteHeader(&header); err != nil {
		return err
	}
	_, err := a.files.Write(content)
	return err
}

func (*archive) withdraw(string) error { return nil }

func (a *archive) finish() error { return errors.Join(a.files.Close(), a.packer.Close()) }

func (*archive) abort() {}
