package protocol

import "net/http"

// Status returns the HTTP status that goes with a code.
func (c Code) Status() int {
	switch c {
	case CodeSignedOut, CodeDeleted:
		return http.StatusUnauthorized
	case CodeForbidden:
		return http.StatusForbidden
	case CodeNotFound:
		return http.StatusNotFound
	case CodeConflict, CodeStale, CodeLeased, CodeLeaseLost:
		return http.StatusConflict
	case CodeLimit:
		return http.StatusRequestEntityTooLarge
	case CodeUnavailable:
		return http.StatusServiceUnavailable
	case CodeInternal:
		return http.StatusInternalServerError
	default:
		return http.StatusBadRequest
	}
}

// CodeOfStatus returns the code that goes with an HTTP error status.
func CodeOfStatus(status int) Code {
	switch status {
	case http.StatusUnauthorized:
		return CodeSignedOut
	case http.StatusForbidden:
		return CodeForbidden
	case http.StatusNotFound:
		return CodeNotFound
	case http.StatusConflict, http.StatusPreconditionFailed:
		return CodeConflict
	case http.StatusRequestEntityTooLarge, http.StatusTooManyRequests, http.StatusInsufficientStorage:
		return CodeLimit
	case http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return CodeUnavailable
	case http.StatusInternalServerError:
		return CodeInternal
	default:
		return CodeInvalid
	}
}
