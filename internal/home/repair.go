package home

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"strings"
	"time"
)

// Fault is a stretch of a log that is not one event on each line.
type Fault struct {
	// Line and LastLine count from 1.
	Line, LastLine int
	// Problem says what is wrong, and Recovered how many events a repair keeps.
	Problem   string
	Recovered int

	start, end int64
}

// Faults returns the damage in the session's log, in order.
func (s *Session) Faults(ctx context.Context) ([]Fault, error) {
	log, err := s.OpenLog()
	if err != nil {
		return nil, err
	}
	defer log.Close()
	faults, end, err := log.rewrite(ctx, io.Discard)
	if err != nil {
		return nil, err
	}
	holders, err := s.Holders()
	if err != nil {
		return nil, err
	}
	// The unfinished end of a live log is an event being written.
	if rest := log.sample(end, log.Size()); len(holders) == 0 && strings.TrimSpace(rest) != "" {
		faults = append(faults, Fault{start: end, end: log.Size()})
	}
	return faults, log.explain(faults)
}

// Repair rewrites the log with each event that can be recovered on a line of its own. It returns the name
// under which the original is kept in the session's folder.
func (s *Session) Repair(ctx context.Context, now time.Time) (backup string, err error) {
	if err := s.RequireIdle(); err != nil {
		return "", err
	}
	log, err := s.OpenLog()
	if err != nil {
		return "", err
	}
	defer log.Close()
	backup = LogFile + ".backup-before-repair-" + now.UTC().Format("20060102T150405.000Z")
	err = s.ReplaceWith(backup, func(w io.Writer) error {
		_, err := io.Copy(w, io.NewSectionReader(log, 0, log.Size()))
		return err
	})
	if err != nil {
		return "", err
	}
	return backup, s.ReplaceWith(LogFile, func(w io.Writer) error {
		if _, _, err := log.rewrite(ctx, w); err != nil {
			return err
		}
		// A large log takes seconds, in which the session may have been resumed.
		if info, err := s.Stat(LogFile); err != nil || info.Size() != log.Size() {
			return errors.Join(errors.New("the log changed during the repair, and was left as it is"), err)
		}
		// Windows cannot replace a file that is open.
		return errors.Join(s.RequireIdle(), log.Close())
	})
}

// rewrite writes the log as it should be, and returns the faults and where the last record ends.
func (l *Log) rewrite(ctx context.Context, w io.Writer) (faults []Fault, end int64, err error) {
	seed, seen := maphash.MakeSeed(), map[uint64]bool{}
	for record, err := range l.Records(0) {
		if err = errors.Join(err, ctx.Err()); err != nil {
			return nil, 0, err
		}
		end = record.End
		hash := maphash.String(seed, record.Raw)
		kept := record.Raw != "" && !seen[hash]
		seen[hash] = true
		switch last := len(faults) - 1; {
		case record.Damaged && last >= 0 && faults[last].end == record.Start && l.sample(record.Start-1, record.Start) != "\n":
			faults[last].end = record.End
		case record.Damaged:
			faults = append(faults, Fault{start: record.Start, end: record.End})
		case !kept:
			faults = append(faults, Fault{start: record.Start, end: record.End, Problem: "an event that is there twice"})
		}
		if !kept {
			continue
		}
		if record.Damaged {
			faults[len(faults)-1].Recovered++
		}
		if _, err := fmt.Fprintln(w, record.Raw); err != nil {
			return nil, 0, err
		}
	}
	return faults, end, nil
}

// sample returns the start of a stretch of the log.
func (l *Log) sample(start, end int64) string {
	buffer := make([]byte, min(end-start, 1<<20))
	n, _ := l.ReadAt(buffer, start) // The log has just been read, and a shorter sample will do.
	return string(buffer[:n])
}

// explain gives faults their line numbers and their words.
func (l *Log) explain(faults []Fault) error {
	lines, at := lineCounter(1), int64(0)
	lineOf := func(offset int64) (int, error) {
		_, err := io.Copy(&lines, io.NewSectionReader(l, at, offset-at))
		at = offset
		return int(lines), err
	}
	for i := range faults {
		f := &faults[i]
		sample := l.sample(f.start, f.end)
		blankBefore := int64(len(sample) - len(strings.TrimLeft(sample, "\r\n")))
		blankAfter := int64(len(sample) - len(strings.TrimRight(sample, "\r\n")))
		var first, last error
		f.Line, first = lineOf(min(f.start+blankBefore, f.end-1))
		f.LastLine, last = lineOf(max(at, f.end-1-blankAfter))
		if err := errors.Join(first, last); err != nil {
			return err
		}
		if f.Problem == "" {
			f.Problem = diagnose(strings.TrimSpace(sample), f.Recovered)
		}
	}
	return nil
}

func diagnose(text string, recovered int) string {
	switch {
	case strings.Contains(text, "\x00"):
		return "NUL bytes, as a crash leaves them"
	case recovered == 0 && strings.HasPrefix(text, "{") && !strings.HasSuffix(text, "}"):
		return "an event that was cut short"
	case recovered == 0:
		return "text that is not an event"
	case strings.Contains(text, "\n"):
		return "an event that is broken across lines, or follows a torn one"
	case strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r == '\ufffd' }):
		return "raw control characters or invalid UTF-8"
	}
	return "events that are torn, glued together or wrongly escaped"
}

type lineCounter int

func (c *lineCounter) Write(p []byte) (int, error) {
	*c += lineCounter(bytes.Count(p, []byte("\n")))
	return len(p), nil
}
