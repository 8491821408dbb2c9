//go:build linux

package soak

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/hangar-project/hangar/e2e/rig"
	"github.com/hangar-project/hangar/internal/protocol"
)

// await tries until it works, and returns the last failure if it never does. What is lost never comes back, and
// what is late does, so no check depends on how fast the machine is.
func await(ctx context.Context, try func() error) error {
	for wait := 10 * time.Millisecond; ; wait = min(wait*3/2, 500*time.Millisecond) {
		if err := try(); err == nil || !pause(ctx, wait) {
			return err
		}
	}
}

// verify waits until the session is at rest, and its viewers, the worker's log and the bucket agree.
func (u *user) verify(ctx context.Context) error {
	err := await(ctx, func() error {
		log, err := u.verifyWorker()
		if err != nil {
			return err
		}
		return u.verifyBucket(log)
	})
	if err != nil {
		// What a second writer has made into a fork shows first as missing from the session.
		if u.sync(u.mirror, "pull") == nil {
			err = errors.Join(u.verifyNoFork(), err)
		}
		log, _ := u.workerLog()
		return fmt.Errorf("%s: %w\nThe worker's log ends with:%s", u.login, err, lastEvents(log))
	}
	return nil
}

func lastEvents(log []byte) (text string) {
	events := slices.Collect(bytes.Lines(log))
	for _, line := range events[max(0, len(events)-30):] {
		e := gjson.ParseBytes(line)
		text += fmt.Sprintf("\n  %s %.4s after %.4s %s %.100s", e.Get("timestamp"), e.Get("id"), e.Get("parentId"), e.Get("type"), e.Get("data"))
	}
	return text
}

func (u *user) workerLog() ([]byte, error) {
	home := filepath.Join(u.cloud.WorkerData(), "users", strconv.FormatInt(u.cloud.Hub.UserID(u.login), 10), "copilot")
	return os.ReadFile(filepath.Join(home, "session-state", u.chat().id, "events.jsonl"))
}

func (u *user) verifyWorker() ([]protocol.Item, error) {
	text, readErr := u.workerLog()
	log := itemsOf(text)
	for _, v := range u.viewers {
		view, err := v.look()
		if err != nil {
			return nil, err
		}
		if s := view.Session; s.Status != protocol.StatusIdle || len(s.Queue) > 0 || s.Problem != nil || s.Notice+s.Saving != "" {
			return nil, fmt.Errorf("the session is not at rest: %+v, problem %s, with\n  %s", s, fmt.Sprint(s.Problem), strings.Join(lines(view.Items[max(0, len(view.Items)-6):]), "\n  "))
		}
		if err := sameTranscript(protocol.Page{Items: view.Items, Before: view.Before}, log); err != nil {
			return nil, errors.Join(readErr, fmt.Errorf("a viewer differs: %w", err))
		}
	}
	return log, errors.Join(readErr, oneWriter(text), u.chat().holds(log))
}

func logOn(m *rig.Machine, session string) []byte {
	log, _ := os.ReadFile(filepath.Join(m.SessionDir(session), "events.jsonl")) // Then it lacks every turn.
	return log
}

// verifyBucket looks at the bucket as a user does, by pulling.
func (u *user) verifyBucket(log []protocol.Item) error {
	if err := u.sync(u.mirror, "pull"); err != nil {
		return err
	}
	if err := sameTranscript(protocol.Page{Items: itemsOf(logOn(u.mirror, u.chat().id))}, log); err != nil {
		return fmt.Errorf("the bucket differs: %w", err)
	}
	if !bytes.Equal(logOn(u.mirror, u.notes.ID), logOn(u.laptop, u.notes.ID)) {
		return errors.Join(errors.New("the bucket lacks a turn of the laptop's"), u.sync(u.laptop, "push"))
	}
	for _, c := range u.chats {
		stored := logOn(u.mirror, c.id)
		if err := errors.Join(oneWriter(stored), c.holds(itemsOf(stored))); err != nil {
			return fmt.Errorf("in the bucket: %w", err)
		}
	}
	return u.verifyNoFork()
}

// verifyNoFork looks for the work of a second writer, which sync keeps as a fork.
func (u *user) verifyNoFork() error {
	if logs, _ := filepath.Glob(filepath.Join(u.mirror.SessionDir("*"), "events.jsonl")); len(logs) > len(u.chats)+1 {
		return fmt.Errorf("two writers: the bucket has %d sessions, and the user made %d", len(logs), len(u.chats)+1)
	}
	return nil
}
