package worker

import (
	"errors"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/hangar-project/hangar/internal/protocol"
)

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
