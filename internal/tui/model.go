package tui

import (
	"context"
	"time"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"

	"github.com/hangar-project/hangar/internal/library"
	"github.com/hangar-project/hangar/internal/protocol"
)

// clockTick is how often the screen is redrawn when nothing happens, so that ages move on.
const clockTick = 30 * time.Second

type model struct {
	Options
	ctx     context.Context
	env     uv.Environ
	changes <-chan struct{}

	theme
	dark, colour bool
	screen       size

	list    list
	search  textinput.Model
	chosen  map[string]protocol.Summary
	preview preview
	// viewer and dialog are nil unless they are open.
	viewer *viewer
	dialog dialog

	// task is the action under way, such as a delete. held is the input that waits for it, or for the list.
	task   job
	held   []tea.Msg
	notice notice
	launch *Launch
}

// finish applies the result of background work, on the UI goroutine.
type finish func() tea.Cmd

// job is background work of which only the latest counts.
type job struct {
	ctx    context.Context
	cancel context.CancelFunc
}

func (j *job) running() bool { return j.cancel != nil }

// stop cancels the work and drops its result.
func (j *job) stop() {
	if j.running() {
		j.cancel()
	}
	*j = job{}
}

// start runs work in place of any that is running. Work must not touch the model before its finish.
func (j *job) start(parent context.Context, work func(context.Context) finish) tea.Cmd {
	j.stop()
	ctx, cancel := context.WithCancel(parent)
	*j = job{ctx, cancel}
	return func() tea.Msg {
		apply := work(ctx)
		return finish(func() tea.Cmd {
			if j.ctx != ctx {
				return nil
			}
			j.stop()
			return apply()
		})
	}
}

// notice is a message at the foot of the screen. It stays until the next key.
type notice struct {
	text   string
	failed bool
}

func (m *model) say(text string) { m.notice = notice{text: text} }

func (m *model) fail(err error) { m.notice = notice{text: err.Error(), failed: true} }

func newModel(ctx context.Context, opts Options) *model {
	m := &model{
		Options: opts, ctx: ctx, env: opts.Environ, changes: opts.Library.Watch(ctx),
		dark: true, colour: true, theme: newTheme(true, true, ansi.WcWidth),
		chosen:  map[string]protocol.Summary{},
		preview: preview{near: map[string]loaded{}},
		list:    list{cursor: 1, outdated: true, fromTop: true},
	}
	m.search = newInput("/ ", m.line(opts.Search))
	m.search.CharLimit = library.MaxSearchChars
	m.search.Blur()
	return m
}

func (m *model) Init() tea.Cmd {
	return tea.Batch(m.glimpse(), m.awaitChange, m.tick(), tea.RequestBackgroundColor)
}

func (m *model) tick() tea.Cmd {
	return tea.Tick(clockTick, func(time.Time) tea.Msg { return finish(m.tick) })
}

func (m *model) awaitChange() tea.Msg {
	if _, open := <-m.changes; !open {
		return nil
	}
	return finish(func() tea.Cmd {
		m.changed()
		return m.awaitChange
	})
}

// changed has everything on the screen read again.
func (m *model) changed() {
	m.list.stale = true
	m.preview.version++
	if m.viewer != nil {
		m.viewer.stale = true
	}
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	cmds := []tea.Cmd{m.handle(msg)}
	for len(m.held) > 0 && m.ready(m.held[0]) {
		next := m.held[0]
		m.held = m.held[1:]
		cmds = append(cmds, m.input(next))
	}
	m.list.reveal(m.listRows())
	return m, tea.Batch(append(cmds, m.loadList(), m.loadPreview(), m.fillViewer())...)
}

func (m *model) handle(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case finish:
		return msg()
	case tea.KeyPressMsg, tea.PasteMsg:
		return m.receive(msg)
	case tea.MouseWheelMsg:
		m.wheel(msg)
	case tea.MouseClickMsg:
		m.click(msg)
	case tea.WindowSizeMsg:
		m.screen = size{msg.Width, msg.Height}
		m.restyle()
	case tea.BackgroundColorMsg:
		m.dark = msg.IsDark()
		m.restyle()
	case tea.ColorProfileMsg:
		m.colour = msg.Profile > colorprofile.ASCII
		m.restyle()
	case tea.ModeReportMsg:
		// The renderer changes its way of measuring on the same answer.
		if msg.Mode == ansi.ModeUnicodeCore && (msg.Value.IsSet() || msg.Value == ansi.ModeReset) {
			m.method = ansi.GraphemeWidth
			m.restyle()
		}
	}
	return nil
}

func (m *model) restyle() {
	m.theme = newTheme(m.dark, m.colour, m.method)
	m.preview.lines = nil
	if m.viewer != nil {
		m.viewer.restyle(m.viewerStyle(m.viewer.style.detail))
	}
}

func newInput(prompt, value string) textinput.Model {
	input := textinput.New()
	input.Prompt = prompt
	input.KeyMap.Paste.SetEnabled(false) // the terminal pastes
	// Without colours of their own, the text and the cursor suit any background.
	input.SetStyles(textinput.Styles{})
	input.SetValue(value)
	input.Focus()
	return input
}

// inputLine draws an input in width cells.
func (t theme) inputLine(input *textinput.Model, width int) string {
	if room := max(1, width-t.width(input.Prompt)-1); room != input.Width() {
		input.SetWidth(room)
		input.SetCursor(input.Position()) // scrolls to the cursor
	}
	return input.View()
}
