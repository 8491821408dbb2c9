//go:build unix

package checkout

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/hangar-project/hangar/internal/config"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/worker/internal/sandbox"
)

// prepare runs a script in a new working directory, and returns its owner's box.
func prepare(t testing.TB, script string) *sandbox.Box {
	home := t.TempDir()
	work, environ := filepath.Join(home, "work"), []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}
	command := exec.CommandContext(t.Context(), "sh", "-ec", `git config --global user.name alice; git config --global user.email alice@example.com
		git config --global init.defaultBranch main; mkdir ~/work; cd ~/work; `+script)
	command.Env = environ
	out, err := command.CombinedOutput()
	require.NoError(t, err, string(out))
	c, err := config.LoadServer(environ, filepath.Join(home, ".env"))
	require.NoError(t, err)
	box, err := sandbox.Personal(c, sandbox.Tenant{Token: func() string { return "" }}, home, work)
	require.NoError(t, err)
	t.Cleanup(box.Close)
	return box
}

// review returns each change as a line, and each file's diff.
func review(t *testing.T, box *sandbox.Box, args protocol.ChangesArgs) (lines []string, diffs map[string]protocol.Diff) {
	changes, err := Changes(t.Context(), box, args)
	require.NoError(t, err)
	diffs = map[string]protocol.Diff{}
	for _, f := range changes.Files {
		lines = append(lines, fmt.Sprintf("%s %s>%s +%d -%d", f.Status, f.From, f.Path, f.Added, f.Removed))
		diffs[f.Path], err = Diff(t.Context(), box, protocol.DiffArgs{Where: args.Where, Base: changes.Base, File: f})
		require.NoError(t, err, f.Path)
	}
	return lines, diffs
}

func TestEveryKindOfChangeIsListedWithItsDiff(t *testing.T) {
	box := prepare(t, `git init -q; mkdir sub; seq 20 >moved; seq 3 | tee edited gone touched sub/kept >/dev/null; echo '*.log' >.gitignore
		git add .; git commit -qm one; git switch -qc topic; echo done >committed; git add .; git commit -qm two
		echo 4 >>edited; rm gone; touch -t 203001010000 touched; git mv moved 'sub/né *'; echo new >-; echo x >a.log
		printf '\0\1' >binary; git add binary; seq 300000 >huge; git init -q nested`)
	lines, diffs := review(t, box, protocol.ChangesArgs{Dir: "sub"})
	assert.Equal(t, []string{
		"untracked >- +0 -0", "added >binary +0 -0", "added >committed +1 -0", "modified >edited +1 -0", "deleted >gone +0 -3",
		"untracked >huge +0 -0", "untracked >nested/ +0 -0", "renamed moved>sub/né * +0 -0",
	}, lines)
	assert.Contains(t, diffs["-"].Text, "\n+new\n")
	assert.Contains(t, diffs["edited"].Text, "\n 3\n+4\n")
	assert.Contains(t, diffs["sub/né *"].Text, "rename from moved")
	assert.True(t, diffs["huge"].Clipped)
	assert.Len(t, diffs["huge"].Text, maxDiffBytes)

	uncommitted, _ := review(t, box, protocol.ChangesArgs{Uncommitted: true})
	assert.Equal(t, append(lines[:2], lines[3:]...), uncommitted)
}

func TestBeforeTheFirstCommitAndDuringAConflict(t *testing.T) {
	lines, _ := review(t, prepare(t, `git init -q; echo a >a; git add a; echo b >b`), protocol.ChangesArgs{})
	assert.Equal(t, []string{"added >a +1 -0", "untracked >b +0 -0"}, lines)

	lines, diffs := review(t, prepare(t, `git init -q; echo 1 >a; git add a; git commit -qm 1; git branch other; echo 2 >a; git commit -qam 2
		git switch -q other; echo 3 >a; git commit -qam 3; git switch -q main; ! git merge other`), protocol.ChangesArgs{})
	assert.Equal(t, []string{"modified >a +4 -0"}, lines)
	assert.Contains(t, diffs["a"].Text, "+<<<<<<<")

	_, err := Changes(t.Context(), prepare(t, ""), protocol.ChangesArgs{})
	assert.ErrorContains(t, err, "is not in a git repository")
}

func TestLookingRunsNothingOfTheRepositorysAndFollowsNoLink(t *testing.T) {
	box := prepare(t, `git init -q; echo 1 >a; git add a; git commit -qm 1; echo 2 >a; echo 3 >b
		printf '#!/bin/sh\ntouch ~/ran; cat' >~/hook; chmod +x ~/hook; cp ~/hook .git/hooks/post-index-change
		echo '* filter=x=y diff=z' >.git/info/attributes; git config filter.x=y.required true
		for key in core.fsmonitor diff.external diff.z.textconv diff.z.command filter.x=y.clean; do git config $key ~/hook; done
		mkdir ~/outside; echo secret >~/outside/file; ln -s ~/outside door; ln -s ~/outside/file window; mkfifo pipe`)
	lines, diffs := review(t, box, protocol.ChangesArgs{})
	assert.Equal(t, []string{"modified >a +1 -1", "untracked >b +0 -0", "untracked >door +0 -0", "untracked >window +0 -0"}, lines)
	assert.NotContains(t, fmt.Sprint(diffs), "secret")
	for _, path := range []string{"door/file", "../outside/file", filepath.Join(box.Home, "outside/file"), "pipe", ".git/config"} {
		_, err := Diff(t.Context(), box, protocol.DiffArgs{Base: strings.Repeat("0", 40), File: protocol.ChangedFile{Path: path, Status: protocol.FileUntracked}})
		assert.ErrorContains(t, err, "no longer an untracked file", path)
	}
	found, err := new(Finder).Find(t.Context(), box, protocol.FilesArgs{Query: "file"})
	require.NoError(t, err)
	assert.Empty(t, found.Paths)
	assert.NoFileExists(t, filepath.Join(box.Home, "ran"))
}

func TestTheBestPathsComeFirst(t *testing.T) {
	const tree = `mkdir -p src/total node_modules/total; touch src/Total.js src/total/x.js src/subtotal.js tool-table node_modules/total/y README.md; `
	for name, script := range map[string]string{
		"plain":      tree,
		"repository": tree + `git init -q; echo node_modules >.git/info/exclude; touch total.old; git add .; rm total.old`,
	} {
		box, finder := prepare(t, script), &Finder{}
		for query, want := range map[string][]string{
			"TOTAL": {"src/total/", "src/Total.js", "src/subtotal.js", "src/total/x.js", "tool-table"},
			"src/":  {"src/", "src/total/", "src/Total.js", "src/subtotal.js", "src/total/x.js"},
			"zzz":   {},
		} {
			found, err := finder.Find(t.Context(), box, protocol.FilesArgs{Query: query})
			require.NoError(t, err)
			assert.Equal(t, want, found.Paths, "%s in %s", query, name)
		}
	}
}

func TestAPathIsItsOwnBestMatchAndALimitOnlyCuts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		paths := rapid.SliceOfNDistinct(rapid.StringMatching(`([abé]{1,2}/){0,2}[abé]{1,3}`), 1, 30, rapid.ID).Draw(t, "paths")
		x, query := newIndex(paths, false), rapid.StringMatching(`[abé/]{0,3}`).Draw(t, "query")
		require.Equal(t, paths[0], x.search(paths[0], 1)[0])
		all := x.search(query, 100)
		require.Equal(t, all[:min(3, len(all))], x.search(query, 3))
	})
}

func BenchmarkSearch100000Paths(b *testing.B) {
	paths := make([]string, 100_000)
	for i := range paths {
		paths[i] = fmt.Sprintf("packages/service%d/src/components/module%d/Widget%d.tsx", i/1000, i/20, i)
	}
	x := newIndex(paths, false)
	for _, query := range []string{"w", "widget9999", "srccomp42tsx"} {
		b.Run(query, func(b *testing.B) {
			for b.Loop() {
				x.search(query, maxMatches)
			}
		})
	}
}
