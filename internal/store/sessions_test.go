package store_test

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/internal/bucket/disk"
	"github.com/hangar-project/hangar/internal/frame"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/store"
)

func emptyStore(t *testing.T) *store.Store {
	b, err := disk.Open(t.TempDir())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, b.Close()) })
	return store.New(b)
}

func writing(id string, base, lease int64, text string) protocol.Commit {
	hash, size := frame.Hash([]byte(text)), int64(len(text))
	return protocol.Commit{
		Revision: protocol.Revision{Session: id, Base: base}, Lease: lease, Inline: protocol.Pack{Hash: hash, Size: size},
		Writes: []protocol.Write{{Path: "plan.md", Length: size, Hash: hash}},
	}
}

func commit(t *testing.T, s *store.Sessions, c protocol.Commit, data string) protocol.CommitResult {
	changes, err := s.Changes(t.Context(), protocol.ChangesQuery{})
	require.NoError(t, err)
	results, err := s.Commit(t.Context(), protocol.Batch{Catalog: changes.Catalog, Commits: []protocol.Commit{c}}, []byte(data))
	require.NoError(t, err)
	return results[0]
}

func TestEveryCommitIsCheckedAgainstTheLeaseAndTheRevision(t *testing.T) {
	now := time.Now()
	s := emptyStore(t).For(1).Sessions(1<<20, func() time.Time { return now })
	lease, err := s.Lease(t.Context(), protocol.LeaseRequest{Session: "s", Holder: "worker"})
	require.NoError(t, err)
	require.Equal(t, protocol.CodeLeased, commit(t, s, writing("s", 0, 0, "x"), "x").Error.Code)
	require.Equal(t, protocol.CodeInvalid, commit(t, s, writing("s", 0, lease.Generation, "x"), "y").Error.Code)
	rev := commit(t, s, writing("s", 0, lease.Generation, "x"), "x").Entry.Rev
	require.Equal(t, protocol.CodeStale, commit(t, s, writing("s", 0, lease.Generation, "y"), "y").Error.Code)
	now = now.Add(time.Minute)
	rev = commit(t, s, writing("s", rev, 0, "y"), "y").Entry.Rev
	require.Equal(t, protocol.CodeLeaseLost, commit(t, s, writing("s", rev, lease.Generation, "z"), "z").Error.Code)
}

func TestSessionsAreOneUsersAndExportAsFiles(t *testing.T) {
	all := emptyStore(t)
	commit(t, all.For(1).Sessions(1<<20, time.Now), writing("s", 0, 0, "canary"), "canary")
	for user, want := range map[int64]string{1: "session-state/s/plan.md: canary", 11: ""} {
		var exported strings.Builder
		require.NoError(t, all.For(user).Sessions(1<<20, time.Now).Export(t.Context(), func(name string) (io.Writer, error) {
			exported.WriteString(name + ": ")
			return &exported, nil
		}))
		require.Equal(t, want, exported.String())
	}
}

func TestALargeCatalogComesInPages(t *testing.T) {
	s := emptyStore(t).For(1).Sessions(1<<30, time.Now)
	first, err := s.Changes(t.Context(), protocol.ChangesQuery{})
	require.NoError(t, err)
	// JSON spells each of these with six bytes, so that few rows fill a page.
	long := strings.Repeat("<", 300)
	text := "name: " + long + "\ncwd: " + long + "\nrepository: " + long + "\nbranch: " + long + "\n"
	batch := protocol.Batch{Catalog: first.Catalog}
	for n := range protocol.MaxSyncItems {
		c := writing(fmt.Sprint("s", n), 0, 0, text)
		c.Writes[0].Path = "workspace.yaml"
		batch.Commits = append(batch.Commits, c)
	}
	_, err = s.Commit(t.Context(), batch, []byte(strings.Repeat(text, len(batch.Commits))))
	require.NoError(t, err)
	query := protocol.ChangesQuery{Catalog: first.Catalog, Since: first.Cursor}
	one, err := s.Changes(t.Context(), query)
	require.NoError(t, err)
	query.Page = one.Next
	require.NotEmpty(t, query.Page)
	two, err := s.Changes(t.Context(), query)
	require.NoError(t, err)
	ids := map[string]bool{}
	for _, entry := range append(one.Entries, two.Entries...) {
		ids[entry.Summary.ID] = true
	}
	require.Len(t, ids, protocol.MaxSyncItems)
}

// FuzzCommit holds that whatever the store accepts, it can serve again.
func FuzzCommit(f *testing.F) {
	seed, err := json.Marshal(writing("s", 0, 0, "text"))
	require.NoError(f, err)
	f.Add(seed, "text")
	f.Fuzz(func(t *testing.T, message []byte, data string) {
		var c protocol.Commit
		if json.Unmarshal(message, &c) != nil {
			return
		}
		c.Inline = protocol.Pack{Hash: frame.Hash([]byte(data)), Size: int64(len(data))}
		s := emptyStore(t).For(1).Sessions(1<<20, time.Now)
		commit(t, s, c, data)
		require.NoError(t, s.Export(t.Context(), func(name string) (io.Writer, error) {
			require.True(t, strings.HasPrefix(name, "session-state/"+c.Revision.Session+"/"), name)
			return io.Discard, nil
		}))
	})
}
