package live

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/transcript"
)

const (
	// pageItems is about how many items a snapshot or a page of history has.
	pageItems = 50
	// followBytes is how far the log may have grown for it to be read on, instead of afresh from its end.
	followBytes = 8 << 20
	// leaveTimeout is well past the second after which a janitor kills what its worker left.
	leaveTimeout = 5 * time.Second
)

// disk is what the session's folder said when it was last read.
type disk struct {
	// existed is set if the folder was there when the session was loaded.
	existed    bool
	hasContent bool
	// workspace is parsed from workspaceText.
	workspace     home.Workspace
	workspaceText string
	title         string
	// context stands in for the conversation of a session that came without its log.
	context string
	// log is nil if there is none. It has been read up to offset.
	log    fs.FileInfo
	offset int64
}

// look notices what other programs have done to the session.
func (s *Session) look() {
	s.mu.Lock()
	var taken bool
	var err error
	switch {
	case !s.loaded:
	case s.run == nil:
		err = s.follow()
	case !s.run.busy():
		taken, err = s.takenOver()
	default:
		s.readPlan()
	}
	if err != nil && s.problem == nil {
		s.failLocked(err)
	}
	s.unlock()
	if taken {
		s.detach()
	}
}

// follow catches up with the files of a session that the runtime does not hold.
func (s *Session) follow() error {
	if !s.loaded {
		return s.load(false)
	}
	folder, err := s.pool.Box.Copilot.Open(s.id)
	if errors.Is(err, home.ErrNotFound) {
		if s.disk.hasContent {
			return s.load(false)
		}
		return nil
	}
	if err != nil {
		return err
	}
	defer folder.Close()
	heldBy, err := s.holder(folder)
	if err != nil {
		return err
	}
	continues, err := s.readOn(folder, s.apply)
	if err != nil {
		return err
	}
	if !continues || heldBy == "" && s.heldBy != "" {
		return s.load(false)
	}
	s.heldBy = heldBy
	s.readFacts(folder)
	return nil
}

// takenOver reports whether another program holds, has resumed or has begun a session that the runtime has loaded.
// The runtime does not notice, and its next turn would leave out that program's.
func (s *Session) takenOver() (bool, error) {
	folder, err := s.pool.Box.Copilot.Open(s.id)
	if errors.Is(err, home.ErrNotFound) {
		return true, nil
	}
	if err != nil {
		return false, err
	}
	defer folder.Close()
	if heldBy, err := s.holder(folder); err != nil || heldBy != "" {
		return heldBy != "", err
	}
	var foreign bool
	continues, err := s.readOn(folder, func(e transcript.Event) {
		foreign = foreign || e.Type == "session.resume" && e.ID != s.run.resumed || e.Type == "user.message" && s.run.blank()
	})
	s.readFacts(folder)
	return err == nil && (foreign || !continues), err
}

func (s *Session) holder(folder *home.Session) (string, error) {
	pids, err := folder.Holders()
	// A dying process loses the environment that marks it as ours before it lets go of its lock.
	s.ownHolders = slices.DeleteFunc(slices.Clone(pids), func(pid int) bool { return !slices.Contains(s.ownHolders, pid) && !s.pool.Runtime.Owns(pid) })
	if len(pids) > len(s.ownHolders) {
		return "a terminal", err
	}
	return s.remoteHolder(), err
}

// outwaitLeavers keeps the runtime of a server that was killed a moment ago from being taken for a terminal.
func (s *Session) outwaitLeavers(folder *home.Session) {
	for deadline := time.Now().Add(leaveTimeout); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if pids, _ := folder.Holders(); !slices.ContainsFunc(pids, s.pool.Box.Leaving) {
			return
		}
	}
}

// readOn passes on the events that were appended since the log was last read.
// It reports false if the log has to be read afresh.
func (s *Session) readOn(folder *home.Session, take func(transcript.Event)) (bool, error) {
	log, err := folder.OpenLog()
	if err != nil {
		return false, err
	}
	defer log.Close()
	grown := log.Size() - s.disk.offset
	if s.disk.log != nil && (log.Info == nil || !os.SameFile(log.Info, s.disk.log)) || grown < 0 || grown > followBytes && s.run == nil {
		return false, nil
	}
	if s.disk.log != nil && s.disk.log.Size() == log.Size() {
		return true, nil
	}
	s.disk.log = log.Info
	for record, err := range transcript.Scan(io.NewSectionReader(log, s.disk.offset, grown), s.disk.offset) {
		if err != nil {
			return false, err
		}
		take(record.Event)
		s.disk.offset = record.End
	}
	return true, nil
}

// skipLog takes the whole log as read.
func (s *Session) skipLog() error {
	return s.withLog(func(log *home.Log) error {
		s.disk.log, s.disk.offset = log.Info, log.Size()
		return nil
	})
}

func (s *Session) withLog(read func(*home.Log) error) error {
	folder, err := s.pool.Box.Copilot.Open(s.id)
	if err != nil {
		return err
	}
	defer folder.Close()
	log, err := folder.OpenLog()
	if err != nil {
		return err
	}
	defer log.Close()
	return read(log)
}

func (s *Session) readFacts(folder *home.Session) {
	s.disk.hasContent = s.disk.log != nil || s.disk.context != ""
	s.readPlanIn(folder)
	// A workspace.yaml that cannot be read or parsed costs a title, and must not hide the conversation.
	text, _ := folder.ReadFile(home.WorkspaceFile)
	if string(text) == s.disk.workspaceText {
		return
	}
	workspace, _ := home.ParseWorkspace(text)
	s.disk.workspaceText = string(text)
	if workspace.Cwd != s.disk.workspace.Cwd {
		s.options.Cwd = workspace.Cwd
	}
	s.disk.workspace, s.disk.title = workspace, workspace.Title(s.id, "")
	if workspace.Name == "" && workspace.Summary == "" {
		s.disk.title = ""
	}
}

// removeDraft removes the folder that the runtime made for a session in which nothing was said.
func (s *Session) removeDraft() {
	sessions, err := s.pool.Box.Copilot.OpenSessions()
	if err != nil {
		return
	}
	defer sessions.Close()
	if _, err := sessions.Lstat(s.id + "/" + home.LogFile); errors.Is(err, fs.ErrNotExist) && !s.disk.existed {
		_ = sessions.RemoveAll(s.id) // If it stays, it is not listed.
	}
}
