package worker

import (
	"context"
	"encoding/json"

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
	protocol.OpHistory: {reads, sessionQuery(func(s session, a protocol.HistoryArgs) (protocol.Page, error) {
		return s.History(a.Before, a.From)
	})},
	protocol.OpOutput: {reads, sessionQuery(func(s session, a protocol.TargetArgs) (protocol.Item, error) { return s.Output(a.ID) })},

	protocol.OpPrompt:    {changes, command(func(s session, a protocol.PromptArgs) error { return s.Prompt(a.Prompt) })},
	protocol.OpUnqueue:   {changes, command(func(s session, a protocol.TargetArgs) error { return s.Unqueue(a.ID) })},
	protocol.OpContinue:  {changes, command(func(s session, _ protocol.SessionArgs) error { return s.Continue() })},
	protocol.OpAnswer:    {changes, command(func(s session, a protocol.AnswerArgs) error { return s.Answer(a.ID, a.Decision) })},
	protocol.OpConfigure: {changes, query((*socket).configure)},
	protocol.OpStop:      {ordered, command(func(s session, _ protocol.SessionArgs) error { return s.Stop() })},
	protocol.OpSeen:      {ordered, command(func(s session, a protocol.TargetArgs) error { return s.Seen(a.ID) })},
	protocol.OpHold:      {ordered, command(func(s session, a protocol.TargetArgs) error { return s.Hold(a.ID) })},

	protocol.OpReply:    {changes, command(func(s session, a protocol.ReplyArgs) error { return s.Reply(a.ID, a.Reply) })},
	protocol.OpPlan:     {reads, sessionQuery(func(s session, _ protocol.SessionArgs) (protocol.Plan, error) { return s.Plan(), nil })},
	protocol.OpSavePlan: {changes, sessionQuery(func(s session, a protocol.SavePlanArgs) (protocol.Plan, error) { return s.SavePlan(a.Plan) })},
	protocol.OpCompact:  {changes, command(func(s session, _ protocol.SessionArgs) error { return s.Compact(s.ctx) })},
	protocol.OpRewind:   {changes, command(func(s session, a protocol.RewindArgs) error { return s.Rewind(s.ctx, a.ID, a.Files) })},
	protocol.OpFork:     {changes, sessionQuery(fork)},
	protocol.OpUsage:    {reads, sessionQuery(func(s session, _ protocol.SessionArgs) (protocol.Usage, error) { return s.Usage(s.ctx) })},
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

// session is the one that a request names. ctx ends with the request's socket.
type session struct {
	*live.Session
	ctx context.Context
}

// sessionQuery adapts a function of the session that the arguments name, among the socket's user's own.
func sessionQuery[A, R any](do func(session, A) (R, error)) func(*socket, json.RawMessage) (any, error) {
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
		err = s.withSession(target.Session, target.New, func(opened *live.Session) error {
			result, err = do(session{opened, s.ctx}, args)
			return err
		})
		return result, err
	}
}

func (s *socket) withSession(id string, draft *protocol.Options, do func(*live.Session) error) error {
	opened, err := s.user.pool.Open(id, draft)
	if err != nil {
		return err
	}
	defer opened.Release()
	return do(opened)
}

// command is sessionQuery without a result.
func command[A any](do func(session, A) error) func(*socket, json.RawMessage) (any, error) {
	return sessionQuery(func(s session, args A) (any, error) { return nil, do(s, args) })
}

// configure works on a draft too.
func (s *socket) configure(args protocol.ConfigureArgs) (any, error) {
	return nil, s.withSession(args.Session, &protocol.Options{}, func(session *live.Session) error { return session.Configure(args.Options) })
}

func (s *socket) models(struct{}) (protocol.Models, error) { return s.user.runtime.Models(s.ctx) }

func (s *socket) directories(args protocol.DirectoriesArgs) (protocol.Directories, error) {
	return s.user.box.Browse(args.Path)
}

func (s *socket) quota(struct{}) (protocol.Quota, error) { return s.user.runtime.Quota(s.ctx) }

func fork(s session, args protocol.TargetArgs) (protocol.SessionArgs, error) {
	id, err := s.Fork(s.ctx, args.ID)
	return protocol.SessionArgs{Session: id}, err
}
