package live

import (
	"context"
	"slices"
	"time"

	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/worker/internal/saving"
)

const (
	// remoteTurn is how long after its last sign of life a turn on a laptop still counts as running.
	remoteTurn = 30 * time.Second
	// Saving a workspace runs its repository's filters, which may never end. A shutdown has less time to give.
	captureTime, lastCaptureTime = 2 * time.Minute, 8 * time.Second
)

// stored is how a session stands with storage. The session's lock guards it.
type stored struct {
	// State is what the session has taken in so far.
	saving.State
	// claimed is set from before the agent writes until it has finished.
	claimed bool
	// turned is set from the start of a turn until that is saved, and saved is when it was.
	turned bool
	saved  time.Time
	// closed is set while the log ends with its process letting go.
	closed bool
	// runningUntil is how long a turn that was pulled half-way is taken to go on elsewhere.
	runningUntil time.Time
}

// Wake has a session, if it is loaded, look at how it stands with storage.
func (p *Pool) Wake(id string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if s := p.sessions[id]; s != nil {
		s.wake.Send()
	}
}

// Loaded reports whether a session is in the pool.
func (p *Pool) Loaded(id string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.sessions[id] != nil
}

// remoteHolder names who runs the session on another machine, if anyone does.
func (s *Session) remoteHolder() string {
	switch {
	case s.stored.claimed:
		return ""
	case s.pool.Store.State(s.id).Held:
		return "another worker"
	case time.Now().Before(s.stored.runningUntil):
		return "a terminal on another device"
	default:
		return ""
	}
}

func (s *Session) working() bool {
	return s.run != nil && s.run.active() || (s.queue.moving() || s.stranded()) && s.heldBy == ""
}

// storeStep returns what has to be done about storage before any other step, or nil.
func (s *Session) storeStep() func(context.Context) error {
	r, known, now := s.run, &s.stored, s.pool.Store.State(s.id)
	known.Behind, known.Fork = now.Behind, now.Fork
	known.turned = known.turned || r != nil && r.busy()
	settled := r == nil || !r.busy() && !r.unsettled
	switch {
	case !s.loaded && !known.claimed:
		return nil
	case s.working() && !known.claimed:
		return s.claim
	case settled && (known.turned || known.claimed && !s.working()):
		return s.save
	case r != nil && now.Stale && !r.active():
		// The runtime would go on from the history that it has loaded.
		return s.makeWay
	case r == nil && (now.Pulls != known.Pulls || now.Held != known.Held):
		return s.reload
	default:
		return nil
	}
}

// claim takes the lease, and what others have added, before the agent writes.
func (s *Session) claim(ctx context.Context) error {
	s.mu.Lock()
	hasLog := s.disk.log != nil || s.run != nil && s.run.prompted
	s.mu.Unlock()
	ours := s.pool.Store.Claim(ctx, s.id, hasLog, func() {
		s.mu.Lock()
		idle := s.run != nil && !s.run.active()
		s.mu.Unlock()
		if idle {
			s.detach()
		}
	})
	s.mu.Lock()
	s.stored.claimed, s.stored.runningUntil, s.place.provisional = ours, time.Time{}, false
	pulled := s.run == nil && s.pool.Store.State(s.id).Pulls != s.stored.Pulls
	s.unlock()
	if !ours {
		s.detach()
	}
	if !ours || pulled {
		return s.reload(ctx)
	}
	return s.pool.Workspaces.Touch(s.id)
}

// save stores a turn that has ended, with its work. The session counts as working until then, so that
// a user who sees it idle can rely on storage, or has been told that they cannot.
func (s *Session) save(ctx context.Context) error {
	s.mu.Lock()
	// What the agent started may have worked on after its turn.
	capture := s.stored.turned || s.run != nil && time.Since(s.stored.saved) > time.Second
	s.mu.Unlock()
	if capture {
		s.capture(ctx, captureTime)
	}
	if ctx.Err() != nil {
		return nil // The worker is shutting down, and leave does all this once more.
	}
	s.mu.Lock()
	s.stored.claimed = s.working()
	claimed, queued := s.stored.claimed, s.queue.moving()
	s.mu.Unlock()
	var err error
	if claimed {
		s.pool.Store.Save(s.id)
		err = s.pool.Workspaces.Touch(s.id)
	} else {
		s.pool.Store.Release(s.id)
	}
	if !queued {
		s.pool.Store.Flush(ctx, s.id)
	}
	s.mu.Lock()
	defer s.unlock()
	s.stored.turned, s.stored.saved, s.stored.Behind = false, time.Now(), s.pool.Store.State(s.id).Behind
	return err
}

func (s *Session) makeWay(context.Context) error {
	s.detach()
	s.pool.Store.Recheck()
	return nil
}

// reload reads the session afresh after a pull, which may have replaced any of its files.
func (s *Session) reload(context.Context) error {
	s.mu.Lock()
	defer s.unlock()
	before := s.stored.State
	s.stored.State, s.stored.runningUntil = s.pool.Store.State(s.id), time.Time{}
	if err := s.keepAcknowledged(); err != nil {
		return err
	}
	if err := s.load(false); err != nil {
		return err
	}
	// A laptop takes no lease. Only its log's growing shows that its turn is not interrupted.
	if s.stored.Pulls == before.Pulls || before.Held || s.heldBy != "" || s.stored.closed ||
		len(s.queue.waiting) > 0 || s.reducer.Progress().Over() {
		return nil
	}
	s.stored.runningUntil = time.Now().Add(remoteTurn)
	return s.load(false)
}

// keepAcknowledged puts the prompts that wait to run here back into a journal that a pull has replaced.
func (s *Session) keepAcknowledged() error {
	if s.journal.close(); !s.queue.moving() {
		return nil
	}
	var pulled journalled
	if folder, err := s.pool.Box.Copilot.Open(s.id); err == nil {
		pulled, _ = s.journal.read(folder) // Loading reports one that cannot be read.
		_ = folder.Close()
	}
	theirs := slices.DeleteFunc(pulled.queue, func(prompt queued) bool { return s.queue.index(prompt.ID) >= 0 })
	return s.journal.saveQueue(append(theirs, s.queue.waiting...), s.wanted())
}

// leave ends the session's dealings with storage, once the runtime has let go of it.
func (s *Session) leave() {
	s.mu.Lock()
	claimed, provisional := s.stored.claimed, s.place.provisional && s.isDraft()
	s.mu.Unlock()
	if provisional {
		s.pool.Workspaces.Remove(s.id)
	}
	if claimed {
		s.capture(context.Background(), lastCaptureTime)
		s.pool.Store.Release(s.id)
	}
}

func (s *Session) describeStorage(state *protocol.Session) {
	state.Saving, state.Fork, state.Workspace = s.stored.Behind, s.stored.Fork, s.place.warning
	if state.Workspace == "" {
		state.Workspace = s.place.Remark
	}
	if s.place.Repository != "" {
		state.Repository = s.place.Repository
	}
	if s.place.progress != "" {
		state.Notice = s.place.progress
	}
}
