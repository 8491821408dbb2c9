// Command pack builds what is deployed or downloaded. It needs only Go, and gives the same archives on any system.
//
//	go run ./scripts/pack [-out dist] azure | lambda | OS/ARCH ...
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

func main() {
	out := flag.String("out", "dist", "the folder to write to")
	version := flag.String("version", describe(), "the version that the programs report")
	flag.Parse()
	if err := run(*out, *version, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "pack:", err)
		os.Exit(1)
	}
}

// describe names the commit. A download of the source has no history.
func describe() string {
	name, _ := exec.Command("git", "describe", "--tags", "--always", "--dirty").Output()
	return cmp.Or(strings.TrimSpace(string(name)), "devel")
}

func run(out, version string, targets []string) error {
	if len(targets) == 0 {
		return errors.New("name what to build: azure, lambda, or a system such as linux/amd64")
	}
	if err := os.MkdirAll(out, 0o750); err != nil {
		return err
	}
	for _, target := range targets {
		p, err := plan(target)
		if err != nil {
			return err
		}
		path := filepath.Join(out, p.archive)
		if err := p.write(path, version); err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		fmt.Println(path)
	}
	return nil
}

// parcel is one program and the files that go with it.
type parcel struct {
	archive      string
	goos, goarch string
	// command is the program's package, and program its name in the archive.
	command, program string
	// files are in folder, and keep their names in the archive.
	folder string
	files  []string
}

func plan(target string) (parcel, error) {
	goos, goarch, isSystem := strings.Cut(target, "/")
	switch {
	case target == "azure":
		return parcel{
			archive: "hangar-azure.zip", goos: "linux", goarch: "amd64", command: "./cmd/hangar-azure", program: "hangar-azure",
			folder: "cmd/hangar-azure", files: []string{"host.json", "http/function.json"},
		}, nil
	case target == "lambda":
		return parcel{archive: "hangar-lambda.zip", goos: "linux", goarch: "amd64", command: "./cmd/hangar-lambda", program: "bootstrap"}, nil
	case !isSystem:
		return parcel{}, fmt.Errorf("%q is not azure, lambda, or a system such as linux/amd64", target)
	}
	// No version in the name, so that a link to the latest release stays good.
	name := "hangar-" + goos + "-" + goarch
	p := parcel{archive: name + ".tar.gz", goos: goos, goarch: goarch, command: "./cmd/hangar", program: "hangar"}
	if goos == "windows" {
		p.archive, p.program = name+".zip", "hangar.exe"
	}
	return p, nil
}

func (p parcel) write(path, version string) error {
	scratch, err := os.MkdirTemp("", "hangar-pack-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	program := filepath.Join(scratch, p.program)
	if _, err := p.goTool("build", "-buildvcs=false", "-ldflags=-s -w -X main.version="+version, "-o", program, p.command); err != nil {
		return err
	}
	binary, err := os.ReadFile(program)
	if err != nil {
		return err
	}
	licences, err := p.licences()
	if err != nil {
		return err
	}
	members := []member{{p.program, 0o755, binary}, {"LICENSES.txt", 0o644, licences}}
	for _, name := range p.files {
		content, err := os.ReadFile(filepath.Join(p.folder, name))
		if err != nil {
			return err
		}
		members = append(members, member{name, 0o644, content})
	}
	return writeArchive(path, members)
}

func (p parcel) goTool(args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+p.goos, "GOARCH="+p.goarch)
	cmd.Stderr = os.Stderr
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s, which must run in the repository's top folder: %w", args[0], err)
	}
	return string(output), nil
}
