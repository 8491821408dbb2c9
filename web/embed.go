// Package web holds the browser app, built ahead from src so that `go install` needs no Node.
package web

import (
	"embed"
	"io/fs"
)

//go:embed dist
var files embed.FS

// Dist returns the built app: index.html, which has a <!--boot--> placeholder for the protocol.Boot,
// assets/, whose files are named by their content and have .br and .gz siblings, and the files that keep their
// names: the service worker, the manifest and the icons.
func Dist() fs.FS {
	dist, err := fs.Sub(files, "dist")
	if err != nil {
		panic(err) // Sub fails only on an invalid path.
	}
	return dist
}
