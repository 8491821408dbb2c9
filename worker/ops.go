package worker

import (
	"encoding/json"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/worker/internal/live"
)

// effect says how a request is run.
type effect int

const (
	// changes run in the order sent, once the functions have confirmed that the device is still signed in.
	changes effect = iota
	// ordered requests run in the order sent, and change nothing that lasts.
	ordered
	// reads may be slow, and run beside the others.
	reads
)

type op struct {
	effect effect
	run    func(s *socket, args json.RawMessage) (result any, err error)
}

// ops is the table of everything that a socket may ask.
var ops = map[protocol.Op]op{
	protocol.OpPing:        {ordered, query((*socket).pong)},
	protocol.OpWatch:       {ordered, query((*socket).watch)},
	protocol.OpLook:        {ordered, query((*socket).look)},
	protocol.OpModels:      {reads, query((*socket).models)},
	protocol.OpDirectories: {reads, query((*socket).directories)},
	protocol.OpIsolation:   {reads, query((*socket).isolation)},
	protocol.OpHistory: {reads, sessionQuery(func(s *live.Session, a protocol.HistoryArgs) (protocol.Page, error) {
		return s.History(a.Before, a.From)
	})},
	protocol.OpOutput: {reads, sessionQuery(func(s *live.Session, a protocol.TargetArgs) (protocol.Item, error) { return s.Output(a.ID) })},

	protocol.OpPrompt:    {changes, command(func(s *live.Session, a protocol.PromptArgs) error { return s.Prompt(a.Prompt) })},
	protocol.OpUnqueue:   {changes, command(func(s *live.Session, a protocol.TargetArgs) error { return s.Unqueue(a.ID) })},
	protocol.OpContinue:  {changes, command(func(s *live.Session, _ protocol.SessionArgs) error { return s.Continue() })},
	protocol.OpAnswer:    {changes, command(func(s *live.Session, a protocol.AnswerArgs) error { return s.Answer(a.ID, a.Decision) })},
	protocol.OpConfigure: {changes, query((*socket).configure)},
	protocol.OpStop:      {ordered, command(func(s *live.Session, _ protocol.SessionArgs) error { return s.Stop() })},
	protocol.OpSeen:      {ordered, command(func(s *live.Session, a protocol.TargetArgs) error { return s.Seen(a.ID) })},
	protocol.OpHold:      {ordered, command(func(s *live.Session, a protocol.TargetArgs) error { return s.Hold(a.ID) })},

	protocol.OpReply:    {changes, command(func(s *live.Session, a protocol.ReplyArgs) error { return s.Reply(a.ID, a.Reply) })},
	protocol.OpPlan:     {reads, sessionQuery(func(s *live.Session, _ protocol.SessionArgs) (protocol.Plan, error) { return s.Plan(), nil })},
	protocol.OpSavePlan: {changes, sessionQuery(func(s *live.Session, a protocol.SavePlanArgs) (protocol.Plan, error) { return s.SavePlan(a.Plan) })},
	protocol.OpCompact:  {changes, query((*socket).compact)},
	protocol.OpRewind:   {changes, query((*socket).rewind)},
	protocol.OpFork:     {changes, query((*socket).fork)},
	protocol.OpUsage:    {reads, query((*socket).usage)},
	protocol.OpQuota:    {reads, query((*socket).quota)},

	protocol.OpReloadSetup:  {ordered, query((*socket).reloadSetup)},
	protocol.OpInventory:    {reads, query((*socket).inventory)},
	protocol.OpPromptFiles:  {reads, query((*socket).promptFiles)},
	protocol.OpServerStatus: {reads, query((*socket).serverStatus)},
	protocol.OpTestServer:   {reads, query((*socket).testServer)},
	protocol.OpTestWebhook:  {reads, query((*socket).testWebhook)},
	protocol.OpGrants:       {reads, query((*socket).grants)},
	protocol.OpRevoke:       {ordered, query((*socket).revoke)},
	protocol.OpRepositories: {reads, query((*socket).repositories)},
	protocol.OpBranches:     {reads, query((*socket).branches)},

	protocol.OpUpload:     {changes, query((*socket).upload)},
	protocol.OpAttachment: {reads, query((*socket).attachment)},
	protocol.OpFiles:      {reads, query((*socket).files)},
	protocol.OpIssues:     {reads, query((*socket).issues)},
	protocol.OpChanges:    {reads, query((*socket).changes)},
	protocol.OpDiff:       {reads, query((*socket).diff)},

	protocol.OpList:    {reads, query((*socket).list)},
	protocol.OpResolve: {reads, query((*socket).resolve)},
	protocol.OpPreview: {reads, query((*socket).preview)},
	protocol.OpExport:  {reads, query((*socket).export)},
	protocol.OpMark:    {changes, query((*socket).mark)},
	protocol.OpRename:  {changes, query((*socket).rename)},
	protocol.OpDelete:  {changes, query((*socket).delete)},
}

func (s *socket) handle(request protocol.Request) {
	op, ok := ops[request.Op]
	switch {
	case request.Op == protocol.OpPrompt && !s.prompts.Allow():
		s.reply(request, nil, protocol.Errorf(protocol.CodeLimit, "The limit is %d messages a minute. Wait a moment and send it again.", protocol.PromptsPerMinute))
	case !s.requests.Allow():
		s.reply(request, nil, protocol.Errorf(protocol.CodeLimit, "The limit is %d requests a minute. Wait a moment.", protocol.RequestsPerMinute))
	case !ok:
		s.reply(request, nil, protocol.Errorf(protocol.CodeInvalid, "There is no request %.40q. Reload the page.", request.Op))
	case op.effect == reads:
		s.reads <- struct{}{}
		s.tasks.Go(func() {
			defer func() { <-s.reads }()
			s.run(op, request)
		})
	default:
		if op.effect == changes {
			s.user.recheck(s.ctx)
		}
		s.run(op, request)
	}
}

// afterReply is a result that sends nothing, and is called once the reply is on its way.
type afterReply func()

func (s *socket) run(op op, request protocol.Request) {
	// One bad request must not take down every user's agents.
	defer func() {
		if cause := recover(); cause != nil {
			s.reply(request, nil, fmt.Errorf("panic: %v\n%s", cause, debug.Stack()))
		}
	}()
	if s.ctx.Err() != nil {
		return
	}
	if err := s.user.admit(request); err != nil {
		s.reply(request, nil, err)
		return
	}
	result, err := s.runStored(op, request)
	if then, ok := result.(afterReply); ok && err == nil {
		defer then()
		result = nil
	}
	s.reply(request, result, err)
}

func (s *socket) reply(request protocol.Request, result any, err error) {
	message := protocol.Message{Re: request.ID}
	switch shown, ok := errors.AsType[*protocol.Error](err); {
	case ok:
		// A client that goes on past a limit must not be able to flood the log.
		if message.Error = shown; shown.Code == protocol.CodeLimit {
			s.limited.Do(func() { s.user.security("limit", "op", fmt.Sprintf("%.40s", request.Op)) })
		}
	case err != nil && s.ctx.Err() == nil:
		s.user.worker.Log.Error("a request failed", "user", s.user.id, "op", request.Op, "error", err)
		message.Error = protocol.Errorf(protocol.CodeInternal, "The server could not do that: %s", firstLine(err))
	case result != nil:
		message.Result = encode(result)
	}
	s.send(message)
}

func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}

func decode[A any](raw json.RawMessage) (args A, err error) {
	if len(raw) > 0 {
		if err := json.Unmarshal(raw, &args); err != nil {
			return args, protocol.Errorf(protocol.CodeInvalid, "The request's arguments are wrong: %v.", err)
		}
	}
	return args, nil
}

// query adapts a method of the socket.
func query[A, R any](do func(*socket, A) (R, error)) func(*socket, json.RawMessage) (any, error) {
	return func(s *socket, raw json.RawMessage) (any, error) {
		args, err := decode[A](raw)
		if err != nil {
			return nil, err
		}
		return do(s, args)
	}
}

// sessionQuery adapts a function of the session that the arguments name, among the socket's user's own.
func sessionQuery[A, R any](do func(*live.Session, A) (R, error)) func(*socket, json.RawMessage) (any, error) {
	return func(s *socket, raw json.RawMessage) (any, error) {
		target, err := decode[protocol.WatchArgs](raw)
		if err != nil {
			return nil, err
		}
		args, err := decode[A](raw)
		if err != nil {
			return nil, err
		}
		var result R
		err = s.withSession(target.Session, target.New, func(session *live.Session) error {
			result, err = do(session, args)
			return err
		})
		return result, err
	}
}

func (s *socket) withSession(id string, draft *protocol.Options, do func(*live.Session) error) error {
	session, err := s.user.pool.Open(id, draft)
	if err != nil {
		return err
	}
	defer session.Release()
	return do(session)
}

// command is sessionQuery without a result.
func command[A any](do func(*live.Session, A) error) func(*socket, json.RawMessage) (any, error) {
	return sessionQuery(func(s *live.Session, args A) (any, error) { return nil, do(s, args) })
}

// configure works on a draft too.
func (s *socket) configure(args protocol.ConfigureArgs) (any, error) {
	return nil, s.withSession(args.Session, &protocol.Options{}, func(session *live.Session) error { return session.Configure(args.Options) })
}

func (s *socket) models(struct{}) (protocol.Models, error) { return s.user.runtime.Models(s.ctx) }

func (s *socket) directories(args protocol.DirectoriesArgs) (protocol.Directories, error) {
	return s.user.box.Browse(args.Path)
}
