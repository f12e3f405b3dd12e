//go:build linux

package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"syscall"
	"time"
)

// process is one run of the program that is measured.
type process struct {
	*exec.Cmd
	log bytes.Buffer
	// exited closes once err and wall are set.
	exited chan struct{}
	err    error
	wall   time.Duration
}

func (b *bench) command(args ...string) *process {
	p := &process{Cmd: exec.CommandContext(b.ctx, b.Binary, args...), exited: make(chan struct{})}
	p.Env = []string{} // No variable may turn on a cache or change a setting.
	p.Stderr = &p.log
	return p
}

func (p *process) start() error {
	begun := time.Now()
	if err := p.Start(); err != nil {
		return err
	}
	go func() {
		defer close(p.exited)
		if err := p.Wait(); err != nil {
			p.err = fmt.Errorf("%s: %w\n%s", p, err, &p.log)
		}
		p.wall = time.Since(begun)
	}()
	return nil
}

func (p *process) run() error {
	if err := p.start(); err != nil {
		return err
	}
	<-p.exited
	return p.err
}

// stop asks the process to finish, and waits for that. It may be called again.
func (p *process) stop() error {
	_ = p.Process.Signal(syscall.SIGTERM) // It may have exited.
	<-p.exited
	return p.err
}

// cpu is the user and system time of all threads, from start to exit.
func (p *process) cpu() time.Duration {
	return p.ProcessState.UserTime() + p.ProcessState.SystemTime()
}

var peakResident = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// peakMegabytes asks a running process, because the figure that Linux gives at its exit is at least its parent's.
func (p *process) peakMegabytes() (float64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Process.Pid))
	match := peakResident.FindSubmatch(status)
	if match == nil {
		return 0, fmt.Errorf("reading the peak memory of %s: %w", p, cmp.Or(err, os.ErrProcessDone))
	}
	kibibytes, err := strconv.ParseFloat(string(match[1]), 64)
	return kibibytes * 1024 / 1e6, err
}

// ownCPU is the user and system time of the benchmark itself, its garbage collector's included.
func ownCPU() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only on wrong arguments.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func perSecond(count int, d time.Duration) float64 { return float64(count) / d.Seconds() }

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }
