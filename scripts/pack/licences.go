package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// licences returns Hangar's licence, then those of the page's libraries and of every module in the program.
func (p parcel) licences() ([]byte, error) {
	listing, err := p.goTool("list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}", p.command)
	if err != nil {
		return nil, err
	}
	goRoot, err := p.goTool("env", "GOROOT")
	if err != nil {
		return nil, err
	}
	sources := slices.Concat([]string{"Hangar .", "web web/dist", "Go " + goRoot}, slices.Compact(slices.Sorted(strings.Lines(listing))))

	isNotice := regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice)`).MatchString
	var all []byte
	for _, source := range sources {
		name, dir, _ := strings.Cut(strings.TrimSpace(source), " ")
		entries, err := os.ReadDir(dir)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if entry.IsDir() || !isNotice(entry.Name()) {
				continue
			}
			text, err := os.ReadFile(filepath.Join(dir, entry.Name()))
			if err != nil {
				return nil, err
			}
			all = fmt.Appendf(all, "==== %s: %s\n\n%s\n", name, entry.Name(), text)
		}
	}
	return all, nil
}
