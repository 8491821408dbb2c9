// This script is inside the page. It does what cannot wait for the app's download: it sets the theme,
// opens the socket, and remembers a message that was sent meanwhile.
import { sends } from './chat/keys';
import { dial } from './net/dial';
import type { Boot } from './protocol';
import { uuid } from './state/uuid';

export interface Early {
  boot: Boot;
  socket?: WebSocket;
  /** The id of the first new chat, which the worker is already opening. */
  draft?: string;
  /** What the socket has received so far. */
  received: MessageEvent<string>[];
  /** The composer's text at the moment when it was sent. */
  sent: string;
  /** Removes this script's listeners. */
  handOver: AbortController;
}

const boot: Boot = JSON.parse(document.getElementById('boot')?.textContent ?? '{}');
const early: Early = { boot, received: [], sent: '', handOver: new AbortController() };
window.early = early;

if (boot.ticket) {
  if (location.pathname === '/') early.draft = uuid();
  early.socket = dial(boot.ticket, early.draft);
  early.socket.onmessage = (event) => early.received.push(event);
}

const { dataset } = document.documentElement;
dataset.theme = boot.settings?.theme;
if (!boot.user && !location.hash.startsWith('#link=')) dataset.signedOut = '';

function remember(event: Event): void {
  event.preventDefault();
  early.sent = (document.getElementById('message') as HTMLTextAreaElement).value;
}

const options = { signal: early.handOver.signal };
addEventListener('submit', remember, options);
addEventListener('keydown', (event) => sends(event) && remember(event), options);
