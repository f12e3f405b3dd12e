//go:build linux

package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// bench is what the rows share.
type bench struct {
	settings
	ctx    context.Context
	folder string
}

// cost is the user and system time of a whole process, and its peak of resident memory.
type cost struct {
	cpu       time.Duration
	megabytes float64
}

// job is one run of the program. Its output is dropped unless stdout is set.
type job struct {
	args          []string
	stdin, second io.ReadCloser // The second input is the file /dev/fd/3.
	stdout        io.Writer
}

// time runs a job under GNU time, because the peak that Linux gives for a child is at least its parent's.
func (b *bench) time(j job) (cost, error) {
	report := filepath.Join(b.folder, "peak")
	command := exec.CommandContext(b.ctx, "time", append([]string{"--format=%M", "--output=" + report, b.Binary}, j.args...)...)
	var log bytes.Buffer
	command.Stdout, command.Stderr = j.stdout, &log
	command.Env = []string{"TMPDIR=" + b.folder} // No variable may turn on a cache or change a setting.
	if j.stdin != nil {
		defer func() { _ = j.stdin.Close() }()
		command.Stdin = j.stdin
	}
	if j.second != nil {
		defer func() { _ = j.second.Close() }()
		from, to, err := os.Pipe()
		if err != nil {
			return cost{}, err
		}
		defer func() { _ = from.Close() }()
		command.ExtraFiles = []*os.File{from}
		go func() {
			_, _ = io.Copy(to, j.second) // Both inputs come from one file, and the first reports its faults.
			_ = to.Close()
		}()
	}
	if err := command.Run(); err != nil {
		return cost{}, fmt.Errorf("%s: %w\n%s", command, err, &log)
	}
	peak, err := os.ReadFile(report)
	if err != nil {
		return cost{}, err
	}
	kibibytes, err := strconv.ParseFloat(strings.TrimSpace(string(peak)), 64)
	return cost{command.ProcessState.UserTime() + command.ProcessState.SystemTime(), kibibytes * 1024 / 1e6}, err
}
