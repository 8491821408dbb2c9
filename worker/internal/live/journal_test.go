package live

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
)

func TestAJournalTornAtAnyByteKeepsAllThatWasWrittenBefore(t *testing.T) {
	j := &journal{home: home.Home{Dir: t.TempDir()}, id: "s"}
	first, second := []queued{{ID: "1", Text: "one\ntwo"}}, []queued{{ID: "2", Text: "three"}}
	require.NoError(t, j.saveQueue(first, protocol.Options{}))
	acknowledged := j.written
	require.NoError(t, j.saveText(protocol.Item{ID: "m", Kind: protocol.KindAssistant, Text: "Hel"}))
	require.NoError(t, j.saveText(protocol.Item{ID: "m", Text: "lo"}))
	j.close()
	folder, err := j.home.Open("s")
	require.NoError(t, err)
	defer folder.Close()
	path := filepath.Join(folder.Name(), protocol.JournalFile)
	whole, err := os.ReadFile(path)
	require.NoError(t, err)

	for size := acknowledged; size <= len(whole); size++ {
		require.NoError(t, os.WriteFile(path, whole[:size], 0o600))
		state, err := j.read(folder)
		require.NoError(t, err)
		require.Equal(t, first, state.queue)
		for _, item := range state.streamed {
			require.Equal(t, "Hello"[:len(item.Text)], item.Text)
		}
		if size == len(whole) {
			require.Equal(t, "Hello", state.streamed[0].Text)
		}

		require.NoError(t, j.saveQueue(second, protocol.Options{}))
		j.close()
		state, err = j.read(folder)
		require.NoError(t, err)
		require.Equal(t, second, state.queue)
	}
}

func TestTheIDsOfPromptsThatRanAreKeptWithoutAQueue(t *testing.T) {
	j := &journal{home: home.Home{Dir: t.TempDir()}, id: "s"}
	folder, err := j.home.Create("s")
	require.NoError(t, err)
	defer folder.Close()
	require.NoError(t, j.rewrite(journalled{ran: []string{"1"}}))
	state, err := j.read(folder)
	require.NoError(t, err)
	require.Equal(t, []string{"1"}, state.ran)
}

func TestAJournalFromANewerReleaseIsRefused(t *testing.T) {
	folder, err := home.Home{Dir: t.TempDir()}.Create("s")
	require.NoError(t, err)
	defer folder.Close()
	require.NoError(t, folder.Replace(protocol.JournalFile, []byte(`{"version":2}`)))
	_, err = new(journal).read(folder)
	require.ErrorContains(t, err, "newer Hangar")
}

func TestTextThatFoundNoRoomIsReadBackAndWrittenLater(t *testing.T) {
	j := &journal{home: home.Home{Dir: t.TempDir()}, id: "s"}
	require.NoError(t, j.saveText(protocol.Item{ID: "m", Kind: protocol.KindAssistant, Text: "one"}))
	folder, err := j.home.Open("s")
	require.NoError(t, err)
	defer folder.Close()
	textIn := func(j *journal) string {
		state, err := j.read(folder)
		require.NoError(t, err)
		return state.streamed[0].Text
	}

	require.NoError(t, j.file.Close()) // Every write now fails.
	require.Error(t, j.saveText(protocol.Item{ID: "m", Text: " two"}))
	require.Equal(t, "one two", textIn(j))

	j.close()
	require.NoError(t, j.saveText(protocol.Item{ID: "m", Text: " three"}))
	j.close()
	require.Equal(t, "one two three", textIn(new(journal)))
}
