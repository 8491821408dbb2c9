package functions

import (
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/hangar-project/hangar/internal/auth"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/push"
)

// maxPushNameChars bounds a session's id and its project, so that any message fits its record.
const maxPushNameChars = 100

var headlines = map[protocol.Need]string{
	protocol.NeedApproval:    "Copilot needs your approval",
	protocol.NeedQuestion:    "Copilot has a question",
	protocol.NeedPlan:        "A plan is ready for review",
	protocol.NeedFinished:    "Copilot has finished",
	protocol.NeedFailed:      "A run failed",
	protocol.NeedInterrupted: "A run was interrupted",
}

func (s *Server) getPush(w http.ResponseWriter, r *request) error {
	identity, err := s.auth.PushIdentity(r.Context())
	if err != nil {
		return err
	}
	subscribers, err := s.auth.Subscribers(r.Context(), r.caller)
	if err != nil {
		return err
	}
	return writeJSON(w, protocol.PushState{Key: identity.Public, Endpoint: subscribers[r.caller.Device].Endpoint})
}

func (s *Server) subscribe(w http.ResponseWriter, r *request) error {
	var body protocol.Subscribe
	if err := r.json(maxSmallBody, &body); err != nil {
		return err
	}
	subscription := protocol.PushSubscription{Endpoint: body.Endpoint, Keys: body.Keys}
	if err := s.push.Check(subscription); err != nil {
		return err
	}
	if err := s.auth.Subscribe(r.Context(), r.caller, subscription, body.Replaces); err != nil {
		return err
	}
	return noContent(w)
}

func (s *Server) unsubscribe(w http.ResponseWriter, r *request) error {
	if err := s.auth.Subscribe(r.Context(), r.caller, protocol.PushSubscription{}, ""); err != nil {
		return err
	}
	return noContent(w)
}

// testPush sends a message to the calling browser alone, and says why if it could not.
func (s *Server) testPush(w http.ResponseWriter, r *request) error {
	subscribers, err := s.auth.Subscribers(r.Context(), r.caller)
	if err != nil {
		return err
	}
	own, ok := subscribers[r.caller.Device]
	if !ok {
		return protocol.Errorf(protocol.CodeNotFound, "This browser is not subscribed. Turn notifications off and on again.")
	}
	failed, err := s.deliver(r, protocol.PushMessage{Title: "Notifications work", Body: "You will hear when Copilot needs you.", Path: "/"}, own)
	switch {
	case err != nil:
		return err
	case failed != nil:
		return protocol.Errorf(protocol.CodeUnavailable, "Nothing was sent: %v. Try again, or turn notifications off and on.", failed)
	}
	return noContent(w)
}

func (s *Server) notify(w http.ResponseWriter, r *request) error {
	var n protocol.Notification
	if err := r.json(maxSmallBody, &n); err != nil {
		return err
	}
	path := "/s/" + url.PathEscape(n.Session)
	if headlines[n.Need] == "" || n.Session == "" || len(path) > 3*maxPushNameChars {
		return protocol.Errorf(protocol.CodeInvalid, "A notification must name a session and a known need.")
	}
	if utf8.RuneCountInString(n.Project) > maxPushNameChars {
		n.Project = string([]rune(n.Project)[:maxPushNameChars])
	}
	subscribers, err := s.auth.Subscribers(r.Context(), r.caller)
	if err != nil {
		return err
	}
	message := protocol.PushMessage{Title: headlines[n.Need], Body: n.Project, Path: path, Count: n.Count}
	failed, err := s.deliver(r, message, slices.Collect(maps.Values(subscribers))...)
	if err != nil {
		return err
	}
	// The other devices have had theirs, so this is no reason for the worker to ask again.
	if failed != nil {
		s.log.Warn("a notification was not delivered", "user", r.caller.User.ID, "error", failed)
	}
	return noContent(w)
}

// deliver sends a message to all of the subscriptions at once, and drops those that have ended. It waits for
// them, since on Lambda nothing runs after the reply. failed is the push services' fault, and err ours.
func (s *Server) deliver(r *request, message protocol.PushMessage, to ...auth.Subscriber) (failed, err error) {
	if len(to) == 0 {
		return nil, nil
	}
	identity, err := s.auth.PushIdentity(r.Context())
	if err != nil {
		return nil, err
	}
	failures := make([]error, len(to))
	var sending sync.WaitGroup
	for i, subscriber := range to {
		message := message
		if subscriber.Expired {
			message.Body = "Sign in again to see it." // Whoever has the device now is not told the project.
		}
		sending.Go(func() { failures[i] = s.push.Send(r.Context(), identity, subscriber.PushSubscription, message) })
	}
	sending.Wait()
	for i, failure := range failures {
		if errors.Is(failure, push.ErrGone) {
			err = errors.Join(err, s.auth.DropSubscription(r.Context(), r.caller, to[i].PushSubscription))
		}
	}
	return errors.Join(failures...), err
}
