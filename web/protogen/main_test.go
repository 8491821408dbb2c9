package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const source = `package sample

import "encoding/json"

const Limit = 1 << 10

type Kind string

const (
	KindA Kind = "a"
	KindB Kind = "b"
)

type Base struct{}

type Thing struct {
	Base
	Kind   Kind            'json:"kind"'
	Count  *int64          'json:"count,omitempty"'
	Others []Thing         'json:"others"'
	Flags  map[string]bool 'json:"flags,omitzero"'
	Raw    json.RawMessage 'json:"raw,omitempty"'
	Secret string          'json:"-"'
}
`

func TestTypesSayWhatTheJSONHolds(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "sample.go"), []byte(strings.ReplaceAll(source, "'", "`")), 0o600))
	pkg, err := load(dir)
	require.NoError(t, err)

	_, declarations, _ := strings.Cut(generate(pkg), "\n")
	assert.Equal(t, `export const Limit = 1024;
export type Base = {
};
export type Kind = "a" | "b";
export type Thing = Base & {
  "kind": Kind;
  "count"?: number;
  "others": Thing[] | null;
  "flags"?: Record<string, boolean>;
  "raw"?: unknown;
};
`, declarations)
}

func TestAFolderWithoutGoIsRefused(t *testing.T) {
	assert.ErrorContains(t, run([]string{t.TempDir()}), "has no Go files")
}
