package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"
)

// member has its mode spelt out, because a file on Windows has no execute bit to copy.
type member struct {
	name    string
	mode    fs.FileMode
	content []byte
}

// stamp is every member's date, so that the same source gives the same archive.
func stamp() time.Time { return time.Date(2020, time.January, 1, 0, 0, 0, 0, time.UTC) }

func writeArchive(path string, members []member) error {
	write := writeTarball
	if strings.HasSuffix(path, ".zip") {
		write = writeZip
	}
	var archive bytes.Buffer
	if err := write(&archive, members); err != nil {
		return err
	}
	return os.WriteFile(path, archive.Bytes(), 0o644)
}

func writeZip(w io.Writer, members []member) error {
	archive := zip.NewWriter(w)
	for _, m := range members {
		header := &zip.FileHeader{Name: m.name, Method: zip.Deflate, Modified: stamp()}
		header.SetMode(m.mode)
		file, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := file.Write(m.content); err != nil {
			return err
		}
	}
	return archive.Close()
}

func writeTarball(w io.Writer, members []member) error {
	compressed := gzip.NewWriter(w)
	archive := tar.NewWriter(compressed)
	for _, m := range members {
		header := &tar.Header{Name: m.name, Mode: int64(m.mode), Size: int64(len(m.content)), ModTime: stamp()}
		if err := archive.WriteHeader(header); err != nil {
			return err
		}
		if _, err := archive.Write(m.content); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), compressed.Close())
}
