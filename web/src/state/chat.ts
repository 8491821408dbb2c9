// The app's store: the connection, the session on the screen, and what the user can do with them.
import { batch, signal } from '@preact/signals';
import { arriving, tooLong, withUploads } from '../input/hooks';
import { Connection } from '../net/connection';
import { Refusal } from '../net/failure';
import type { Attachment, InboxEntry, Message, Models, Options, PromptArgs } from '../protocol';
import { settings, signedOut } from './account';
import { Conversation } from './conversation';
import { Draft, NEW_CHAT } from './draft';
import { Outbox } from './outbox';
import { uuid } from './uuid';

/** Running agents change the library many times a second. Lists follow at this pace. */
const LIBRARY_REFRESH_MS = 400;

export const connection = new Connection({ opened, received, signedOut: (reason) => (signedOut.value = reason) });
export const outbox = new Outbox(connection, { accepted, refused });
export const draft = new Draft();
export const conversation = signal(new Conversation('', connection, outbox));

export const models = signal<Models | undefined>(undefined);
export const modelsFailure = signal<Refusal | undefined>(undefined);
/** What the worker is busy with before it can run prompts. */
export const progress = signal('');
/** Goes up whenever lists of sessions are out of date. */
export const libraryVersion = signal(0);
/** The sessions that need the user, as the worker last listed them. */
export const needs = signal<InboxEntry[]>([]);
/** Why the user's last action failed. */
export const complaint = signal('');

/** The conversation that updates belong to: the one whose watch was acknowledged last. */
let watched: Conversation | undefined;
let libraryTimer: number | undefined;

export function startChat(): void {
  outbox.start();
  addEventListener('popstate', openAddress);
  openAddress();
}

/** Opens a session, at the place of a search's match if there is one. */
export function openSession(id: string, from?: string): void {
  if (id !== conversation.value.id) {
    history.pushState(null, '', `/s/${id}`);
    openAddress();
  }
  if (from) attempt(conversation.value.jumpTo(from));
}

export function newChat(): void {
  if (location.pathname !== '/') history.pushState(null, '', '/');
  openAddress();
}

/** Sends a text with the draft's attachments, and reports whether it has left the composer. */
export function send(text: string): boolean {
  if (arriving.size > 0) {
    void sendAfterArrivals();
    return false;
  }
  const attached = draft.attached.value;
  if (!text.trim() && attached.length === 0) return false;
  if (tooLong(text) || attached.some(({ pending }) => pending)) {
    withUploads(({ sendWhenReady }) => sendWhenReady());
    return false;
  }
  batch(() => {
    draft.take();
    post(
      text,
      attached.map(({ attachment }) => attachment),
    );
  });
  return true;
}

async function sendAfterArrivals(): Promise<void> {
  const current = conversation.value;
  complaint.value = '';
  await Promise.all(arriving);
  // A complaint means that something was not attached, and the user may not want to send without it.
  if (conversation.value === current && !complaint.value) send(draft.text.value);
}

/** Sends a prompt, now or when the connection is back. */
export function post(text: string, attachments?: Attachment[]): void {
  const current = conversation.value;
  batch(() => {
    complaint.value = '';
    outbox.add({ session: current.id, prompt: { id: uuid(), text, attachments }, new: current.fresh.value });
    if (current.untouched.value) setUntouched(current, false);
    current.jumpToLatest();
  });
}

export function stop(): void {
  attempt(connection.request('stop', { session: conversation.value.id }));
}

export async function configure(options: Options): Promise<void> {
  await conversation.value.configure(options);
  if (conversation.value.failure.value) watch();
}

/** Runs one of the user's actions, and tells them if it fails. */
export function attempt(action: Promise<unknown>): void {
  complaint.value = '';
  connection.probe();
  action.catch((error: Error) => {
    complaint.value = error.message;
  });
}

export function watch(): void {
  if (connection.state.value !== 'open') return;
  const current = conversation.value;
  connection.request('watch', current.watchArgs()).then(
    () => {
      watched = current;
      current.failure.value = undefined;
    },
    (error) => {
      if (error instanceof Refusal) current.failure.value = error;
    },
  );
}

export function loadModels(): void {
  connection.request('models', undefined).then(
    (result) => {
      models.value = result;
      modelsFailure.value = undefined;
    },
    (error) => {
      if (error instanceof Refusal) modelsFailure.value = error;
    },
  );
}

function openAddress(): void {
  const id = /^\/s\/([^/]+)/.exec(location.pathname)?.[1];
  const next = new Conversation(id ?? window.early.draft ?? uuid(), connection, outbox);
  window.early.draft = undefined;
  const { model, effort, cwd } = settings.value;
  const defaults = Object.fromEntries(Object.entries({ model, effort, cwd }).filter(([, value]) => value));
  // After a reload, a session whose first prompt is still in the outbox is still new.
  next.fresh.value = id ? outbox.letters.value.find(({ args }) => args.session === id)?.args.new : defaults;
  next.untouched.value = !id;
  batch(() => {
    conversation.value = next;
    complaint.value = '';
    draft.open(id ?? NEW_CHAT);
  });
  watch();
}

/** A chat gets its own address and draft with its first prompt. */
function setUntouched(current: Conversation, untouched: boolean): void {
  const { text, attached } = draft.take();
  current.untouched.value = untouched;
  history.replaceState(null, '', untouched ? '/' : `/s/${current.id}`);
  draft.open(untouched ? NEW_CHAT : current.id);
  if (text) draft.set(text);
  if (attached.length > 0) draft.attach(attached);
}

function opened(): void {
  progress.value = '';
  needs.value = [];
  watch();
  outbox.flush();
  loadModels();
  if (watched) libraryChanged();
}

function received(message: Message): void {
  if (message.update) watched?.receive(message.update);
  if (message.progress !== undefined) progress.value = message.progress;
  if (message.inbox) needs.value = message.inbox.entries ?? [];
  if (message.libraryChanged) libraryChanged();
}

function libraryChanged(): void {
  if (libraryTimer) return;
  libraryTimer = setTimeout(() => {
    libraryTimer = undefined;
    libraryVersion.value++;
  }, LIBRARY_REFRESH_MS);
}

function accepted({ session }: PromptArgs): void {
  const current = conversation.value;
  if (session !== current.id) return;
  current.fresh.value = undefined;
  if (current.untouched.value) setUntouched(current, false);
  if (current.failure.value) watch();
}

function refused(args: PromptArgs, refusal: Refusal): void {
  const current = conversation.value;
  const here = args.session === current.id;
  // A session whose first prompt was refused does not exist, so its text belongs to the new chat.
  const unborn = here ? current.fresh.value : args.new;
  if (here && unborn && !current.untouched.value) setUntouched(current, true);
  draft.prepend(unborn ? NEW_CHAT : args.session, args.prompt.text, args.prompt.attachments);
  complaint.value = here
    ? refusal.message
    : `A message for another chat was not sent, and is its draft again. ${refusal.message}`;
}
