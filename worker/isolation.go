package worker

import "github.com/hangar-project/hangar/internal/protocol"

func (*socket) isolation(struct{}) (protocol.Isolation, error) {
	return protocol.Isolation{Mode: protocol.IsolationPersonal}, nil
}
