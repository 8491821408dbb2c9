package library

import (
	"context"
	"database/sql"
	"hash/maphash"
	"strconv"
	"strings"
	"unsafe"

	"github.com/klauspost/compress/snappy"

	"github.com/hangar-project/hangar/internal/transcript"
)

// docBytes is about how much text a document holds. A document for each turn would double the time to index,
// and one for each session would make an append cost as much as the whole session.
const docBytes = 32 << 10

// doc is some consecutive passages, ready to be written to the index.
type doc struct {
	body   []byte
	tokens string
}

// reopen prepares to add text to an entry that is not yet in the index. It returns the last turn, and takes
// back the last document unless it is full, so that a session that grows event by event does not get one for each.
func (ix *index) reopen(ctx context.Context, e *entry) (kept []transcript.Passage, turn transcript.Place, err error) {
	if len(e.docs) == 0 {
		return nil, turn, nil
	}
	last, err := ix.passages(ctx, e.docs[len(e.docs)-1])
	if len(last) == 0 {
		return nil, turn, err
	}
	if textBytes(last) < docBytes {
		kept, e.docs = last, e.docs[:len(e.docs)-1]
	}
	return kept, last[len(last)-1].Turn, nil
}

// appendPassage joins the parts of a turn that was read in several steps.
func appendPassage(passages []transcript.Passage, next transcript.Passage) []transcript.Passage {
	if n := len(passages); n > 0 && passages[n-1].Turn == next.Turn && len(passages[n-1].Text) < docBytes {
		passages[n-1].Text += next.Text
		return passages
	}
	return append(passages, next)
}

func newDocs(passages []transcript.Passage) []doc {
	var docs []doc
	first, size := 0, 0
	for i, passage := range passages {
		if size += len(passage.Text); size >= docBytes || i == len(passages)-1 {
			docs = append(docs, newDoc(passages[first:i+1]))
			first, size = i+1, 0
		}
	}
	return docs
}

func newDoc(passages []transcript.Passage) doc {
	size := textBytes(passages)
	tokens := tokenSet{seed: maphash.MakeSeed(), text: make([]byte, 0, size)}
	for _, passage := range passages {
		tokens.addText(passage.Text)
	}
	to := codec{out: make([]byte, 0, size+64*len(passages))}
	codePassages(&to, &passages)
	return doc{body: snappy.Encode(nil, to.out), tokens: string(tokens.text)}
}

func codePassages(c *codec, passages *[]transcript.Passage) {
	for i := range c.length(passages) {
		passage := &(*passages)[i]
		c.number(&passage.Turn.Offset)
		c.text(&passage.Turn.Event)
		c.text(&passage.Text)
	}
}

func textBytes(passages []transcript.Passage) int {
	size := 0
	for _, passage := range passages {
		size += len(passage.Text)
	}
	return size
}

// passages returns a document's text, or nothing if another process has just replaced it.
func (ix *index) passages(ctx context.Context, id int64) ([]transcript.Passage, error) {
	body, err := ix.blob(ctx, `SELECT body FROM docs WHERE id = ?`, id)
	if body == nil {
		return nil, err
	}
	return decodePassages(new([]byte), body)
}

// decodePassages returns texts that share the buffer's memory, and so last until it is used again.
func decodePassages(buffer *[]byte, body []byte) ([]transcript.Passage, error) {
	body, err := snappy.Decode((*buffer)[:cap(*buffer)], body)
	if err != nil {
		return nil, errDamaged
	}
	*buffer = body
	var passages []transcript.Passage
	from := codec{reading: true, in: unsafe.String(unsafe.SliceData(body), len(body))} //nolint:gosec // A phrase search decodes every candidate.
	if codePassages(&from, &passages); from.broken {
		return nil, errDamaged
	}
	return passages, nil
}

// matching returns the documents that match an FTS5 query, in ascending order.
func matching(ctx context.Context, tx *sql.Tx, query string) ([]int64, error) {
	// One row is several times quicker to fetch than thousands.
	var list sql.NullString
	err := tx.QueryRowContext(ctx, `SELECT group_concat(rowid) FROM (SELECT rowid FROM words(?) ORDER BY rowid)`, query).Scan(&list)
	if !list.Valid {
		return nil, err
	}
	var ids []int64
	for number := range strings.SplitSeq(list.String, ",") {
		id, err := strconv.ParseInt(number, 10, 64)
		if err != nil {
			return nil, errDamaged
		}
		ids = append(ids, id)
	}
	return ids, nil
}
