package worker

import (
	"sync"
	"sync/atomic"

	"github.com/hangar-project/hangar/worker/internal/agent"
)

// program finds the runtime's executable, which may mean installing it.
type program struct {
	worker *Worker
	// progress is what the installation is doing, or nil.
	progress atomic.Pointer[string]
	// failed is set if the last search found nothing to run.
	failed atomic.Bool

	mu   sync.Mutex
	path string
}

func newProgram(w *Worker) *program {
	p := &program{worker: w}
	w.running.Go(func() {
		if _, err := p.locate(); err != nil && w.ctx.Err() == nil {
			w.Progress("Hangar cannot run the agent: " + err.Error() + ".")
		}
	})
	return p
}

// locate tries again after a failure, so that installing what was missing needs no restart.
func (p *program) locate() (string, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.path != "" {
		return p.path, nil
	}
	w := p.worker
	defer p.report(nil)
	path, err := agent.Locate(w.ctx, w.Config.CLIPath, w.Config.Data, func(text string) {
		w.Progress(text)
		p.report(&text)
	})
	if err == nil && w.team != nil {
		path, err = w.team.Share(path)
	}
	if p.failed.Store(err != nil); err != nil {
		return "", err
	}
	p.path = path
	return path, nil
}

func (p *program) report(text *string) {
	if p.progress.Swap(text) != text {
		p.worker.eachUser(func(u *user) { u.eachSocket(func(s *socket) { s.progressed.Send() }) })
	}
}
