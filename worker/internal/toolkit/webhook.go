package toolkit

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/hangar-project/hangar/internal/egress"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/setup"
)

// Schema describes a webhook's parameters to a model.
func Schema(hook protocol.Webhook) map[string]any {
	properties, required := map[string]any{}, []string{}
	for _, p := range hook.Parameters {
		properties[p.Name] = map[string]any{"type": p.Type, "description": p.Description}
		if p.Required {
			required = append(required, p.Name)
		}
	}
	return map[string]any{"type": "object", "properties": properties, "required": required}
}

// Call makes a webhook's request. Any status is a reply, and an error is for the user to read.
func Call(ctx context.Context, guard egress.Guard, hook protocol.Webhook, arguments map[string]any) (protocol.WebhookReply, error) {
	seconds := cmp.Or(hook.Timeout, protocol.WebhookSeconds)
	ctx, cancel := context.WithTimeout(ctx, time.Duration(seconds)*time.Second)
	defer cancel()
	request, err := newRequest(ctx, hook, arguments)
	if err != nil {
		return protocol.WebhookReply{}, err
	}
	var body []byte
	response, err := guard.Client().Do(request)
	if err == nil {
		defer response.Body.Close()
		body, err = io.ReadAll(io.LimitReader(response.Body, protocol.MaxWebhookReplyBytes+1))
	}
	if refusal, ok := errors.AsType[*protocol.Error](err); ok {
		return protocol.WebhookReply{}, refusal
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return protocol.WebhookReply{}, protocol.Errorf(protocol.CodeUnavailable, "%s did not answer within %d s.", request.URL.Host, seconds)
	}
	if err != nil {
		return protocol.WebhookReply{}, protocol.Errorf(protocol.CodeUnavailable, "The request to %s failed: %v.", request.URL.Host, cmp.Or(errors.Unwrap(err), err))
	}
	text := string(body)
	if len(body) > protocol.MaxWebhookReplyBytes {
		text = fmt.Sprintf("%s\n[The reply was cut off at %d KB.]", body[:protocol.MaxWebhookReplyBytes], protocol.MaxWebhookReplyBytes>>10)
	}
	text = setup.Redact(protocol.Setup{Webhooks: []protocol.Webhook{hook}}, strings.ToValidUTF8(text, "\ufffd"))
	return protocol.WebhookReply{Status: response.StatusCode, Body: text}, nil
}

func newRequest(ctx context.Context, hook protocol.Webhook, given map[string]any) (*http.Request, error) {
	// Only declared arguments go out, so that a model cannot override what the address fixes.
	arguments, query := map[string]any{}, url.Values{}
	for _, p := range hook.Parameters {
		text, ok := asText(given[p.Name], p.Type)
		switch {
		case ok:
			arguments[p.Name], query[p.Name] = given[p.Name], []string{text}
		case given[p.Name] != nil:
			return nil, protocol.Errorf(protocol.CodeInvalid, "The argument %s must be of type %s.", p.Name, p.Type)
		case p.Required:
			return nil, protocol.Errorf(protocol.CodeInvalid, "The argument %s is required.", p.Name)
		}
	}
	var body []byte
	if hook.Method == http.MethodPost {
		body, _ = json.Marshal(arguments) // They were decoded from JSON.
	}
	request, err := http.NewRequestWithContext(ctx, hook.Method, hook.URL, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	} else {
		request.URL.RawQuery = strings.Trim(request.URL.RawQuery+"&"+query.Encode(), "&")
	}
	for _, header := range hook.Headers {
		request.Header.Set(header.Name, header.Value)
	}
	// The client lasts for this call only.
	request.Close = true
	return request, nil
}

// asText spells a value for a query, and reports whether it has the given type.
func asText(value any, kind string) (string, bool) {
	switch value := value.(type) {
	case string:
		return value, kind == "string"
	case bool:
		return strconv.FormatBool(value), kind == "boolean"
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64), kind == "number" || kind == "integer" && value == math.Trunc(value)
	default:
		return "", false
	}
}
