package fakehub

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"
)

type delta struct {
	Role      string   `json:"role,omitempty"`
	Content   string   `json:"content,omitempty"`
	Reasoning string   `json:"reasoning_text,omitempty"`
	ToolCalls []object `json:"tool_calls,omitempty"`
}

// complete is OpenAI's chat completions endpoint.
func (h *Hub) complete(w http.ResponseWriter, r *http.Request, c caller) {
	var request chatRequest
	body, err := io.ReadAll(r.Body)
	if err == nil {
		err = json.Unmarshal(body, &request)
	}
	if err != nil {
		refuse(w, http.StatusBadRequest, err.Error())
		return
	}
	t := turnOf(request.Messages)
	h.record(ModelRequest{
		Login: c.login, Token: c.token, Model: request.Model, Effort: request.Effort,
		Prompt: t.prompt, ToolResults: t.results, Body: body,
	})

	steps := h.nextSteps(t)
	if steps[0].Verb == "fail" {
		fail(w, steps[0].Arg)
		return
	}
	finish := "stop"
	if steps[len(steps)-1].Verb == "tool" {
		finish = "tool_calls"
	}
	id := "chatcmpl-" + rand.Text()
	envelope := func(kind string, choice object) object {
		e := object{"id": id, "object": kind, "created": 1, "model": request.Model, "choices": []object{choice}}
		choice["index"] = 0
		if choice["finish_reason"] != nil {
			e["usage"] = object{"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
		}
		return e
	}
	a := actor{hub: h, model: request.Model, turn: t}

	if !request.Stream {
		whole := delta{Role: "assistant"}
		a.emit = func(d delta) {
			whole.Content += d.Content
			whole.Reasoning += d.Reasoning
			whole.ToolCalls = d.ToolCalls
		}
		a.perform(r.Context(), steps)
		reply(w, http.StatusOK, envelope("chat.completion", object{"message": whole, "finish_reason": finish}))
		return
	}

	w.Header().Set("Content-Type", "text/event-stream")
	send := func(choice object) {
		chunk, _ := json.Marshal(envelope("chat.completion.chunk", choice))
		_, _ = fmt.Fprintf(w, "data: %s\n\n", chunk) // a client that has gone ends the context
		_ = http.NewResponseController(w).Flush()
	}
	send(object{"delta": delta{Role: "assistant"}})
	a.emit = func(d delta) {
		h.markToken()
		send(object{"delta": d})
	}
	a.perform(r.Context(), steps)
	send(object{"delta": delta{}, "finish_reason": finish})
	_, _ = io.WriteString(w, "data: [DONE]\n\n")
}

func fail(w http.ResponseWriter, arg string) {
	status, _ := strconv.Atoi(arg)
	// Without this the runtime tries five more times, which takes five seconds even with Retry-After: 0.
	w.Header().Set("X-Should-Retry", "false")
	reply(w, cmp.Or(status, http.StatusInternalServerError), object{"error": object{"message": "scripted failure"}})
}

// actor performs the steps of one reply.
type actor struct {
	hub   *Hub
	model string
	turn  turn
	emit  func(delta)
}

func (a actor) perform(ctx context.Context, steps []Step) {
	for _, step := range steps {
		if ctx.Err() != nil {
			return
		}
		switch step.Verb {
		case "say":
			a.emit(delta{Content: step.Arg})
		case "think":
			a.emit(delta{Reasoning: step.Arg})
		case "stream":
			a.stream(ctx, step.Arg, word)
		case "stamps":
			a.stream(ctx, step.Arg, func(i int) string { return fmt.Sprintf("%d@%d ", i, time.Now().UnixMicro()) })
		case "sleep":
			sleepUntil(ctx, time.Now().Add(milliseconds(step.Arg)))
		case "wait":
			a.hub.wait(ctx, step.Arg)
		case "drop":
			if len(a.hub.Requests(a.turn.prompt)) == 1 {
				panic(http.ErrAbortHandler)
			}
		case "model":
			a.emit(delta{Content: "model=" + a.model})
		case "recall":
			a.emit(delta{Content: fmt.Sprint("recalled=", a.turn.recalls(step.Arg))})
		case "tool":
			name, arguments, _ := strings.Cut(step.Arg, " ")
			a.emit(delta{ToolCalls: []object{{
				"index": 0, "id": "call_" + rand.Text()[:8], "type": "function",
				"function": object{"name": name, "arguments": cmp.Or(arguments, "{}")},
			}}})
		default:
			a.emit(delta{Content: fmt.Sprintf("fakehub cannot %q here.", step.Verb)})
		}
	}
}

// stream keeps to a timetable, so that late wake-ups do not add up to a slower stream.
func (a actor) stream(ctx context.Context, arg string, token func(int) string) {
	countText, gapText, _ := strings.Cut(arg, " ")
	count, _ := strconv.Atoi(countText)
	next, gap := time.Now(), milliseconds(gapText)
	for i := 0; i < count && ctx.Err() == nil; i++ {
		sleepUntil(ctx, next)
		a.emit(delta{Content: token(i)})
		next = next.Add(gap)
	}
}

func word(i int) string {
	const wordsPerParagraph = 40
	if (i+1)%wordsPerParagraph == 0 {
		return fmt.Sprintf("w%d\n\n", i)
	}
	return fmt.Sprintf("w%d ", i)
}

// Streamed returns the whole text of <<stream count>>.
func Streamed(count int) string {
	var text strings.Builder
	for i := range count {
		text.WriteString(word(i))
	}
	return text.String()
}

func milliseconds(text string) time.Duration {
	ms, _ := strconv.ParseFloat(text, 64)
	return time.Duration(ms * float64(time.Millisecond))
}

func sleepUntil(ctx context.Context, moment time.Time) {
	select {
	case <-time.After(time.Until(moment)):
	case <-ctx.Done():
	}
}
