package library

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"github.com/hangar-project/hangar/internal/transcript"
)

// searchFields matches words in quotes, or else a run of characters between spaces. Phones type curly quotes.
var searchFields = regexp.MustCompile(`["“„][^"“”„]*["“”]\B|[^\x00-\x20\x85\pZ]+`)

// phraseBatchBytes spreads the cost of handing documents to a goroutine.
const phraseBatchBytes = 256 << 10

// lookUpPhrase finds the documents with all of a phrase's words, and then reads them, as the index has no positions.
func (t *term) lookUpPhrase(ctx context.Context, tx *sql.Tx) error {
	const query = `SELECT id, body FROM docs WHERE id IN (SELECT rowid FROM words(?))`
	rows, err := tx.QueryContext(ctx, query, `"`+strings.Join(t.words, `" "`)+`"`)
	if err != nil {
		return err
	}
	defer rows.Close()
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	var mu sync.Mutex
	var found []int64
	for more := true; more && err == nil; {
		bodies := map[int64][]byte{}
		for size := 0; size < phraseBatchBytes && err == nil; {
			if more = rows.Next(); !more {
				break
			}
			var id int64
			var body []byte
			err = rows.Scan(&id, &body)
			bodies[id], size = body, size+len(body)
		}
		readers.Go(func() error {
			ids, err := t.among(bodies)
			mu.Lock()
			defer mu.Unlock()
			found = append(found, ids...)
			return err
		})
	}
	err = errors.Join(err, rows.Err(), readers.Wait())
	slices.Sort(found)
	t.whole = found
	return err
}

// among returns the ids of the documents that hold the term.
func (t *term) among(bodies map[int64][]byte) (ids []int64, err error) {
	alone := search{terms: []term{*t}}
	var decoded, folded []byte
	for id, body := range bodies {
		passages, err := decodePassages(&decoded, body)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(passages, func(p transcript.Passage) bool {
			if folded = appendFoldedText(folded[:0], p.Text); !t.mayBeIn(folded) {
				return false
			}
			spans, _ := alone.find(p.Text)
			return spans != nil
		}) {
			ids = append(ids, id)
		}
	}
	return ids, nil
}

// mayBeIn reports whether a folded text has the phrase's longest word close to its neighbour, with no letter
// between them. That is several times quicker than taking the text apart into words.
func (t *term) mayBeIn(folded []byte) bool {
	apart := func(r rune) bool { c := classify(r); return c == space || c == punctuation }
	longest := 0
	for i, w := range t.words {
		// The rest of a long word was cut off, and folding can put punctuation into one, as in ℃.
		if len(w) > maxWordBytes-utf8.UTFMax || strings.ContainsFunc(w, apart) {
			return true
		}
		if len(w) > len(t.words[longest]) {
			longest = i
		}
	}
	for from := 0; ; from++ {
		at := bytes.Index(folded[from:], []byte(t.words[longest]))
		if at < 0 {
			return false
		}
		from += at
		if longest > 0 && bytes.HasSuffix(bytes.TrimRightFunc(folded[:from], apart), []byte(t.words[longest-1])) ||
			longest == 0 && bytes.HasPrefix(bytes.TrimLeftFunc(folded[from+len(t.words[0]):], apart), []byte(t.words[1])) {
			return true
		}
	}
}
