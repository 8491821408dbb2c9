// Package workspace finds the directory in which a session runs on this worker. Where there is none, it makes
// one: a clone of the session's repository, or an empty one. The unpushed work in those is saved with the
// session, and comes back on another worker.
package workspace

import (
	"context"
	"log/slog"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/worker/internal/sandbox"
)

// scratchName is the folder of a session that has no repository.
const scratchName = "scratch"

// serverMade matches a directory in a workspace, which may be another worker's or, for a fork, another session's.
var serverMade = regexp.MustCompile(`/workspaces/[0-9a-f-]{36}/([^/]+)`)

// Options configure a Manager.
type Options struct {
	Box *sandbox.Box
	// GitHub is like https://github.com.
	GitHub string
	// Scratch gives each new session a workspace of its own, for a worker whose disk may vanish.
	Scratch bool
	// InUse reports whether a session is loaded or has changes that are not stored yet.
	InUse func(id string) bool
	// Crowded reports whether space is needed.
	Crowded func() bool
	Log     *slog.Logger
}

// Manager looks after one user's workspaces. The calls for any one session come one at a time.
type Manager struct {
	Options
	// mu keeps an eviction apart from changes to records.
	mu sync.Mutex
}

// New returns a manager, and touches nothing.
func New(options Options) *Manager { return &Manager{Options: options} }

func (m *Manager) root(id, name string) string { return filepath.Join(m.Box.Workspaces, id, name) }

// owner returns the session in whose workspace a directory lies, or "".
func (m *Manager) owner(dir string) string {
	inside, err := filepath.Rel(m.Box.Workspaces, dir)
	id, _, _ := strings.Cut(filepath.ToSlash(inside), "/")
	if err != nil || !home.ValidID(id) {
		return ""
	}
	return id
}

// Default returns where a session will work that names no directory. It need not exist yet.
func (m *Manager) Default(id, repository string) string {
	switch {
	case repository != "":
		return m.root(id, path.Base(repository))
	case m.Scratch:
		return m.root(id, scratchName)
	default:
		return m.Box.Start
	}
}

// Portray keeps this worker's directory out of the stored workspace.yaml of a session that came from
// elsewhere, where the runtime puts it. A laptop that pulls the session then finds its own again.
func (m *Manager) Portray(id string, here home.Workspace) map[string]string {
	r, changes := m.read(id), map[string]string{}
	if r.Dir == "" || here.Cwd != r.Dir {
		return nil
	}
	if r.Origin.Cwd != "" {
		changes["cwd"], changes["git_root"] = r.Origin.Cwd, r.Origin.GitRoot
	}
	if m.owner(r.Dir) == id && r.Repository != "" && r.Repository != here.Repository {
		changes["repository"] = r.Repository
	}
	return changes
}

// Request says what a session is to run in.
type Request struct {
	ID string
	// Recorded is what its workspace.yaml says.
	Recorded home.Workspace
	// Chosen is what its user has asked for since, if anything.
	Chosen protocol.Options
	// Progress is told of slow work, in words for the user.
	Progress func(string)
}

// Place is where a session runs.
type Place struct {
	Dir string
	// Repository is set if the server cloned it.
	Repository string
	// Remark is something that the user should know.
	Remark string
}

// Prepare returns a directory that exists, or a refusal with CodeNoDirectory.
func (m *Manager) Prepare(ctx context.Context, request Request) (Place, error) {
	id, recorded, chosen := request.ID, request.Recorded, request.Chosen
	r := m.read(id)
	// The runtime records a directory only with the first prompt in it.
	known := r.Dir != "" && (recorded.Cwd == "" || recorded.Cwd == r.Dir || recorded.Cwd == r.Origin.Cwd)
	switch {
	case chosen.Repository != "":
		return m.make(ctx, request, plan{repository: chosen.Repository, branch: chosen.Branch, anew: true})
	case chosen.Cwd != "" && (m.owner(chosen.Cwd) != id || m.exists(chosen.Cwd)):
		return m.choose(request, chosen.Cwd)
	case known && m.owner(r.Dir) == id:
		return m.make(ctx, request, plan{repository: r.Repository, branch: recorded.Branch, inside: subdirectory(m.root(id, r.Name), r.Dir)})
	case known && m.exists(r.Dir):
		return Place{Dir: r.Dir}, nil
	case recorded.Cwd == "" && recorded.Repository == "" && !m.Scratch:
		return m.choose(request, m.Box.Start)
	}
	// On a team, a box resolves nothing outside its user's home, whatever else happens to exist.
	dir, err := m.Box.Resolve(recorded.Cwd)
	made := serverMade.FindStringSubmatch(slashed(recorded.Cwd))
	switch {
	case err == nil && filepath.IsAbs(recorded.Cwd) && made == nil:
		return Place{Dir: dir}, nil
	case recorded.Repository != "":
		return m.make(ctx, request, plan{repository: recorded.Repository, branch: recorded.Branch, inside: subdirectory(recorded.GitRoot, recorded.Cwd)})
	case recorded.Cwd == "" || made != nil && made[1] == scratchName || m.work(id) != "":
		return m.make(ctx, request, plan{})
	default:
		return Place{}, protocol.Errorf(protocol.CodeNoDirectory,
			"There is no directory %s on this machine. Choose another working directory, or a repository.", recorded.Cwd)
	}
}

func (m *Manager) exists(dir string) bool {
	_, err := m.Box.Resolve(dir)
	return err == nil
}

func slashed(dir string) string { return strings.ReplaceAll(dir, `\`, "/") }

// subdirectory returns the way from root down to dir, which may be paths of another system, or "".
func subdirectory(root, dir string) string {
	inside, found := strings.CutPrefix(slashed(dir), slashed(root)+"/")
	if root == "" || !found || !filepath.IsLocal(inside) {
		return ""
	}
	return inside
}

// choose takes a directory that the user named.
func (m *Manager) choose(request Request, named string) (Place, error) {
	dir, err := m.Box.Resolve(named)
	if err != nil {
		return Place{}, err
	}
	owner := m.owner(dir)
	if owner != "" && owner != request.ID {
		err = m.update(owner, func(r *record) { r.Kept = true })
	}
	recorded := request.Recorded.Cwd
	if err == nil && (owner != "" || m.read(request.ID).Dir != "" || recorded != "" && !m.exists(recorded)) {
		err = m.update(request.ID, func(r *record) {
			r.Saved = r.Saved && owner != request.ID
			m.moveTo(r, request.Recorded, dir)
		})
	}
	return Place{Dir: dir}, err
}

// moveTo notes a session's directory, and the one that it had on another machine.
func (m *Manager) moveTo(r *record, recorded home.Workspace, dir string) {
	if recorded.Cwd != "" && recorded.Cwd != r.Dir && m.owner(recorded.Cwd) == "" && !m.exists(recorded.Cwd) {
		r.Origin = origin{Cwd: recorded.Cwd, GitRoot: recorded.GitRoot}
	}
	r.Dir, r.Used = dir, time.Now()
}
