import { DraftParameter, SocketPath, Subprotocol, type Ticket, TicketPrefix } from '../protocol';

export function dial({ ticket, worker }: Ticket, draft?: string): WebSocket {
  const origin = (worker || location.origin).replace(/^http/, 'ws');
  const query = draft ? `?${DraftParameter}=${draft}` : '';
  return new WebSocket(origin + SocketPath + query, [Subprotocol, TicketPrefix + ticket]);
}
