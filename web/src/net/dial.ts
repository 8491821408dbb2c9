import { SocketPath, Subprotocol, type Ticket, TicketPrefix } from '../protocol';

export function dial({ ticket, worker }: Ticket): WebSocket {
  const origin = (worker || location.origin).replace(/^http/, 'ws');
  return new WebSocket(origin + SocketPath, [Subprotocol, TicketPrefix + ticket]);
}
