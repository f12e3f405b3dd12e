package deploy

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const imageUser = "65532:65532"

// image is what a Dockerfile adds to its last base image.
type image struct {
	// root is the folder that stands for /.
	root             string
	env              map[string]string
	program, workdir string
}

// buildImage follows a Dockerfile on this machine, with the tests' small lexicon. It knows only the instructions that
// ours use, and takes the base images on trust.
func buildImage(t *testing.T, dockerfile string) image {
	t.Helper()
	img, stage, sources := image{root: t.TempDir(), env: map[string]string{}}, t.TempDir(), t.TempDir()
	lexicon, err := filepath.Abs("../detector/ground/testdata")
	check(t, err)
	inStage := strings.NewReplacer(" /out", " "+stage+"/out", "=/out", "="+stage+"/out", " /data", " "+stage+"/data", "=/cuda", "="+*cuda)
	var user, owned string
	for line := range strings.Lines(strings.ReplaceAll(read(t, dockerfile), "\\\n", " ")) {
		words := strings.Fields(line)
		if len(words) == 0 || strings.HasPrefix(line, "#") {
			continue
		}
		args := slices.DeleteFunc(words[1:], func(word string) bool { return strings.HasPrefix(word, "--") })
		switch instruction := words[0]; {
		case instruction == "COPY" && strings.Contains(line, "--from=build"):
			if !strings.HasPrefix(args[0], "/etc/") {
				check(t, os.MkdirAll(img.root+args[1], 0o755))
				output(t, "cp", "-a", stage+args[0]+"/.", img.root+args[1])
			}
			if strings.Contains(line, "--chown="+imageUser) {
				owned = args[1]
			}
		case instruction == "COPY":
			const copyFiles = `cd .. && git ls-files -z --cached --others --exclude-standard "$1" | tar -c --null --ignore-failed-read -T - | tar -x -C "$2"`
			output(t, "bash", "-o", "pipefail", "-c", copyFiles, "-", args[0], sources)
		case instruction == "RUN":
			output(t, "env", "-C", sources, "HGNC_URL=file://"+lexicon+"/genes.tsv", "FAMPLEX_URL=file://"+lexicon+"/famplex",
				"sh", "-c", inStage.Replace(strings.Join(args, " ")))
		case instruction == "ENV":
			name, value, _ := strings.Cut(args[0], "=")
			img.env[name] = img.path(value)
		case instruction == "ENTRYPOINT":
			img.program = img.path("/usr/local/bin/" + decode[[]string](t, args[0])[0])
		case instruction == "WORKDIR":
			img.workdir = args[0]
		case instruction == "USER":
			user = args[0]
		case !slices.Contains([]string{"FROM", "ARG", "LABEL"}, instruction):
			t.Fatalf("%s: this test cannot follow %s", dockerfile, line)
		}
	}
	if user != imageUser || owned != img.workdir {
		t.Errorf("%s runs as %q in %q, and %q belongs to %s", dockerfile, user, img.workdir, owned, imageUser)
	}
	if closed := output(t, "find", img.root+"/usr/local", "!", "-perm", "-o=r"); closed != "" {
		t.Errorf("only root can read:\n%s", closed)
	}
	for _, file := range []string{img.program, img.env["BIOEVENTS_GENES"], img.path("/usr/local/share/doc/bioevents/third-party/go/LICENSE")} {
		_, err := os.Stat(file)
		check(t, err)
	}
	if !strings.Contains(read(t, img.path("/usr/local/share/doc/bioevents/NOTICE")), "NON-COMMERCIAL") {
		t.Errorf("%s does not give the model's terms", dockerfile)
	}
	return img
}

func (img image) path(value string) string {
	if strings.HasPrefix(value, "/") {
		return img.root + value
	}
	return value
}

// checkNames requires the flags to be their command's. The variables are shared, and must be some command's.
func (img image) checkNames(t *testing.T, what string, args []string, env map[string]string) {
	t.Helper()
	own := output(t, img.program, args[0], "--help")
	for _, arg := range args[1:] {
		if name, _, _ := strings.Cut(arg, "="); !regexp.MustCompile(`(?m)^ +` + name + `[= ]`).MatchString(own) {
			t.Errorf("%s: %s has no flag %s", what, args[0], name)
		}
	}
	known := own + output(t, img.program, "run", "--help")
	for name := range env {
		if !strings.Contains(known, "($"+name+")") {
			t.Errorf("%s: nothing reads %s", what, name)
		}
	}
}

func TestGPUImage(t *testing.T) {
	if *cuda == "" {
		t.Skip("needs -cuda")
	}
	img := buildImage(t, "Dockerfile.gpu")
	if build := output(t, "go", "version", "-m", img.program); !strings.Contains(build, "gorgonia.org/cu") {
		t.Errorf("the program is not the GPU's:\n%s", build)
	}
}

func TestImagesUseTheModulesGo(t *testing.T) {
	needTools(t)
	version := regexp.MustCompile(`(?m)^toolchain go(\S+)`).FindStringSubmatch(read(t, "../go.mod"))[1]
	for _, dockerfile := range []string{"Dockerfile", "Dockerfile.gpu"} {
		if !strings.Contains(read(t, dockerfile), " golang:"+version+"-") {
			t.Errorf("%s does not build with Go %s", dockerfile, version)
		}
	}
	// The build would call itself dirty.
	if hidden := output(t, "git", "-C", "..", "ls-files", "--cached", "--ignored", "--exclude-from=.dockerignore"); hidden != "" {
		t.Errorf(".dockerignore hides tracked files:\n%s", hidden)
	}
}
