package library_test

import (
	"fmt"
	"os"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/homes"
	"github.com/hangar-project/hangar/internal/library"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/transcript"
)

func TestRemoteSessionsAreListedUntilTheyArrive(t *testing.T) {
	f := newFixture(t)
	local := f.add(homes.Workspace{Name: "Local"}, "x")
	require.NoError(t, f.SetRemote(t.Context(), []protocol.Summary{{ID: local.ID, Title: "Stale"}, {ID: "far", Title: "Far"}, {ID: "gone", Title: "Gone"}}))
	for _, text := range []library.RemoteText{
		{ID: "far", Cursor: "1", Passages: []transcript.Passage{{Text: "avocet\n"}}},
		{ID: "far", After: "1", Cursor: "2", Passages: []transcript.Passage{{Text: "bunting\n"}}},
		{ID: "far", After: "1", Cursor: "3", Passages: []transcript.Passage{{Text: "chough\n"}}},
	} {
		require.NoError(t, f.AddRemoteText(t.Context(), []library.RemoteText{text}))
	}
	require.NoError(t, f.SetRemote(t.Context(), []protocol.Summary{{ID: local.ID}, {ID: "far", Title: "Farther"}}))
	progress, err := f.RemoteProgress(t.Context())
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"far": "2"}, progress)
	assert.Equal(t, []string{"Local", "Farther"}, titles(f.search("")))
	assert.True(t, f.search("avocet bunting")[0].Remote)

	f.add(homes.Workspace{ID: "far", Name: "Near"}, "dipper")
	assert.False(t, f.search("dipper")[0].Remote)
	assert.Empty(t, f.search("avocet"))
}

func TestASessionThatLeavesTheDiskStaysListedThoughASweepNoticesAtOnce(t *testing.T) {
	f := newFixture(t)
	var stored []protocol.Summary
	for i := range 40 {
		session := f.add(homes.Workspace{Name: fmt.Sprint(i)}, "x")
		stored = append(stored, protocol.Summary{ID: session.ID})
		require.Len(t, f.search(""), len(stored))
		require.NoError(t, os.RemoveAll(session.Dir(f.dir)))

		var both sync.WaitGroup
		both.Go(func() { assert.NoError(t, f.SetRemote(t.Context(), stored)) })
		both.Go(func() { assert.NoError(t, f.Refresh(t.Context(), session.ID)) })
		both.Wait()
		require.Len(t, f.search(""), len(stored))
	}
}
