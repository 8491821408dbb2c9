// Package upload takes files from a browser and puts them in the folder of the session that they are sent to.
package upload

import (
	"crypto/rand"
	"path"
	"slices"
	"strings"

	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/transcript"
)

const idLength = 16

// textExtensions are those of text, code and data that is text. A file without one, such as a Makefile or
// .gitignore, counts as text too.
const textExtensions = " txt text md markdown mdx rst adoc org tex bib log out rtf eml srt vtt diff patch" +
	" csv tsv json jsonl jsonc json5 ndjson geojson har ipynb xml xsd xsl svg yaml yml toml ini cfg conf config" +
	" properties env example sample lock mod sum plist ics sql graphql gql proto prisma" +
	" html htm css scss sass less js mjs cjs jsx ts mts cts tsx vue svelte astro map snap" +
	" c h cc cpp cxx hh hpp m mm cs fs vb csproj sln razor cshtml go rs zig nim java kt kts scala groovy gradle clj" +
	" swift dart py pyi rb erb php pl pm lua r jl ex exs erl hs ml elm lisp el sol asm s cu" +
	" sh bash zsh fish ps1 psm1 bat cmd mk cmake dockerfile tf tfvars hcl bicep nix tmpl tpl j2 "

const documentExtensions = " pdf xlsx docx parquet "

func extension(name string) string {
	return strings.ToLower(strings.TrimPrefix(path.Ext(strings.TrimPrefix(path.Base(name), ".")), "."))
}

func listed(extensions, name string) bool {
	return slices.Contains(strings.Fields(extensions), extension(name))
}

func isText(name string) bool { return extension(name) == "" || listed(textExtensions, name) }

func allowed(name string) bool {
	return isText(name) || transcript.IsImage(name) || listed(documentExtensions, name)
}

// Manifest is an upload that is within the limits. Its bytes are still to come.
type Manifest struct {
	Attachment protocol.Attachment
	Skipped    []string
	files      []protocol.UploadFile
}

// Check applies the limits to what a client wants to upload.
func Check(files []protocol.UploadFile) (Manifest, error) {
	if len(files) == 0 {
		return Manifest{}, protocol.Errorf(protocol.CodeInvalid, "There are no files to attach.")
	}
	name, _, isFolder := strings.Cut(files[0].Path, "/")
	m := Manifest{Attachment: protocol.Attachment{Kind: transcript.FileKind(name), Name: name, Upload: rand.Text()[:idLength]}}
	if isFolder {
		m.Attachment.Kind = protocol.AttachedFolder
	}
	if len(files) > protocol.MaxFolderFiles {
		return m, refuse(protocol.CodeLimit, name, "it has more than 1,000 files, which is the limit")
	}
	var total int64
	seen := map[string]bool{}
	for _, file := range files {
		switch {
		case !protocol.SafePath(file.Path) || !protocol.SafePath(place(m.Attachment.Upload, file.Path)):
			return m, refuse(protocol.CodeInvalid, file.Path, "its name is too long, or has characters that not every system can store")
		case file.Size < 0 || seen[file.Path] || len(files) > 1 && !strings.HasPrefix(file.Path, name+"/"):
			return m, refuse(protocol.CodeInvalid, file.Path, "an upload is one file, or the files of one folder")
		case allowed(file.Path):
			m.files = append(m.files, file)
			total += min(file.Size, protocol.MaxUploadBytes+1)
		case isFolder:
			m.Skipped = append(m.Skipped, file.Path)
		default:
			return m, refuse(protocol.CodeInvalid, name, "."+extension(name)+" is not a supported type. Use images (PNG, JPEG, GIF, WebP), PDF, text, code or data")
		}
		seen[file.Path] = true
	}
	for _, file := range files {
		for dir := path.Dir(file.Path); dir != "."; dir = path.Dir(dir) {
			if seen[dir] {
				return m, refuse(protocol.CodeInvalid, dir, "an upload is one file, or the files of one folder")
			}
		}
	}
	switch {
	case total > protocol.MaxUploadBytes:
		return m, refuse(protocol.CodeLimit, name, "it is larger than the limit of 10 MB")
	case len(m.files) == 0:
		return m, refuse(protocol.CodeInvalid, name, "it holds no images, PDF, text, code or data")
	}
	return m, nil
}

func refuse(code protocol.Code, name, reason string) error {
	return protocol.Errorf(code, "%.300s was not attached: %s.", name, reason)
}

// place is where an upload's file is in its session's folder.
func place(id, name string) string { return transcript.UploadsDir + id + "/" + name }

// Place returns where an attachment is in its session's folder.
func Place(a protocol.Attachment) (string, error) {
	inside := place(a.Upload, a.Name)
	if len(a.Upload) != idLength || strings.ContainsAny(a.Upload, "./") || strings.Contains(a.Name, "/") || !protocol.SafePath(inside) {
		return "", protocol.Errorf(protocol.CodeInvalid, "%.300q is not an upload.", a.Name)
	}
	return inside, nil
}
