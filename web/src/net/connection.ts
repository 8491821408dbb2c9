import { signal } from '@preact/signals';
import type { Early } from '../early';
import {
  CloseDisplaced,
  CloseSignedOut,
  type Download,
  type Message,
  PingIntervalSeconds,
  type Ticket,
} from '../protocol';
import { dial } from './dial';
import { Refusal, Unreachable } from './failure';
import { api } from './http';
import type { Args, Op, Result } from './ops';

const HANDSHAKE_MS = 10_000;
/** How long a routine ping may go unanswered. It may be waiting behind a large message on a slow link. */
const PATIENT_MS = 8000;
/** The same when the user is waiting, or the network is known to have changed. */
const IMPATIENT_MS = 3000;
const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 8000;

export interface Listener {
  /** Runs before any waiting request is sent. */
  opened(): void;
  received(message: Message): void;
  signedOut(reason: string): void;
}

interface Call {
  frame: string;
  resolve(result: unknown): void;
  reject(error: Error): void;
}

/** The socket to the worker. It reconnects by itself until the user is signed out or displaced. */
export class Connection {
  readonly state = signal<'connecting' | 'open' | 'lost' | 'ended'>('connecting');
  /** The server's own words for why the socket is not open, if it gave any. */
  readonly reason = signal('');
  /** The worker's origin, or '' when it is the page's. */
  origin = '';

  #listener: Listener;
  #socket?: WebSocket;
  #fetchingTicket = false;
  #calls = new Map<number, Call>();
  #lastId = 0;
  #failures = 0;
  #retry?: number;
  #watchdog?: number;

  constructor(listener: Listener) {
    this.#listener = listener;
  }

  start(ticket: Ticket | undefined, early: Early): void {
    if (ticket) this.#adopt(early.socket ?? dial(ticket), ticket);
    else void this.connect();
    for (const event of early.received.splice(0)) this.#receive(event);

    setInterval(() => this.probe(PATIENT_MS), PingIntervalSeconds * 1000);
    const wake = () => {
      if (this.state.value === 'lost') void this.connect();
      else this.probe();
    };
    addEventListener('online', wake);
    addEventListener('offline', wake);
    document.addEventListener('visibilitychange', () => document.hidden || wake());
  }

  /** Sends a request, or tries to connect and then sends it. It throws a Refusal or Unreachable. */
  request<O extends Op>(op: O, args: Args<O>): Promise<Result<O>> {
    const state = this.state.peek();
    if (state === 'ended') return Promise.reject(new Unreachable());
    return new Promise((resolve, reject) => {
      const id = ++this.#lastId;
      const frame = JSON.stringify({ id, op, args });
      this.#calls.set(id, { frame, resolve, reject } as Call);
      if (state === 'open') this.#socket?.send(frame);
      else if (state === 'lost') void this.connect();
    });
  }

  /** Has the browser save a file that the worker offers. */
  save({ path }: Download): void {
    Object.assign(document.createElement('a'), { href: this.origin + path, download: '' }).click();
  }

  /** Drops the socket unless something arrives in time: a half-open one looks healthy for minutes. */
  probe(patience = IMPATIENT_MS): void {
    if (this.state.peek() !== 'open' || this.#watchdog) return;
    this.#watchdog = setTimeout(() => this.#drop(), patience);
    this.request('ping', { hidden: document.hidden }).catch(() => {});
  }

  async connect(): Promise<void> {
    if (this.#socket || this.#fetchingTicket) return;
    clearTimeout(this.#retry);
    this.#fetchingTicket = true;
    try {
      const ticket = await api<Ticket>('POST', 'ticket');
      this.#adopt(dial(ticket), ticket);
    } catch (error) {
      if (error instanceof Refusal) this.#drop(error.status === 401 ? CloseSignedOut : 0, error.message);
      else this.#drop();
    } finally {
      this.#fetchingTicket = false;
    }
  }

  #adopt(socket: WebSocket, ticket: Ticket): void {
    this.#socket = socket;
    this.origin = ticket.worker ?? '';
    this.#watchdog = setTimeout(() => this.#drop(), HANDSHAKE_MS);
    socket.onopen = () => this.#open(socket);
    socket.onmessage = (event) => this.#receive(event);
    socket.onclose = ({ code, reason }) => this.#drop(code, reason);
    if (socket.readyState === WebSocket.OPEN) this.#open(socket);
    else if (socket.readyState === WebSocket.CLOSED) this.#drop();
  }

  #open(socket: WebSocket): void {
    this.#calm();
    const waiting = [...this.#calls.values()];
    this.reason.value = '';
    this.state.value = 'open';
    this.#listener.opened();
    for (const { frame } of waiting) socket.send(frame);
  }

  #receive(event: MessageEvent<string>): void {
    this.#calm();
    const message: Message = JSON.parse(event.data);
    const { re = 0, error, result } = message;
    const call = this.#calls.get(re);
    if (!call) {
      this.#listener.received(message);
      return;
    }
    // Only a reply proves the worker healthy. One that accepts sockets and drops them still gets a backoff.
    this.#failures = 0;
    this.#calls.delete(re);
    if (error) call.reject(new Refusal(error.message, error.code));
    else call.resolve(result);
  }

  #calm(): void {
    clearTimeout(this.#watchdog);
    this.#watchdog = undefined;
  }

  #drop(code = 0, reason = ''): void {
    this.#calm();
    const socket = this.#socket;
    if (socket) {
      socket.onopen = socket.onmessage = socket.onclose = null;
      socket.close();
    }
    this.#socket = undefined;
    for (const call of this.#calls.values()) call.reject(new Unreachable());
    this.#calls.clear();

    const ended = code === CloseSignedOut || code === CloseDisplaced;
    this.reason.value = reason;
    this.state.value = ended ? 'ended' : 'lost';
    if (code === CloseSignedOut) this.#listener.signedOut(reason);
    if (ended) return;
    // The jitter keeps every tab of every user from arriving together after a restart.
    const delay = Math.min(FIRST_RETRY_MS * 2 ** this.#failures++, LAST_RETRY_MS) * (0.5 + Math.random() / 2);
    this.#retry = setTimeout(() => this.connect(), delay);
  }
}
