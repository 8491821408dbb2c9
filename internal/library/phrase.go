package library

import (
	"context"
	"database/sql"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// searchFields matches words in quotes, or else a run of characters between spaces. Phones type curly quotes.
var searchFields = regexp.MustCompile(`["“„][^"“”„]*["“”]\B|[^\x00-\x20\x85\pZ]+`)

// lookUpPhrase finds the documents with all of a phrase's words, and then reads them, as the index has no positions.
func (t *term) lookUpPhrase(ctx context.Context, tx *sql.Tx) error {
	candidates, err := matching(ctx, tx, `"`+strings.Join(t.words, `" "`)+`"`)
	if err != nil {
		return err
	}
	read, err := tx.PrepareContext(ctx, `SELECT body FROM docs WHERE id = ?`)
	if err != nil {
		return err
	}
	defer read.Close()
	alone := search{terms: []term{*t}}
	err = inParallel(ctx, runtime.GOMAXPROCS(0), len(candidates), func(i int) error {
		var body []byte
		// The driver starts a goroutine for each statement that can be cancelled.
		if err := read.QueryRowContext(context.WithoutCancel(ctx), candidates[i]).Scan(&body); err != nil {
			return err
		}
		passages, err := decodePassages(body)
		for _, passage := range passages {
			if spans, _ := alone.find(passage.Text); len(spans) > 0 {
				return nil
			}
		}
		candidates[i] = 0
		return err
	})
	t.whole = slices.DeleteFunc(candidates, func(id int64) bool { return id == 0 })
	return err
}
