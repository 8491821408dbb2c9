// Turns files into the draft's attachments. The draft stores what survives a reload; the bytes are here.
import { batch, effect, type Signal, signal } from '@preact/signals';
import { Unreachable } from '../net/failure';
import { MaxFolderFiles, MaxUploadBytes, MaxUploads, type Upload } from '../protocol';
import { complaint, connection, conversation, draft, send } from '../state/chat';
import type { Attached } from '../state/draft';
import { uuid } from '../state/uuid';
import { count } from '../ui/format';
import { group, walk } from './folders';
import { tooLong } from './hooks';
import { type Part, transfer } from './transfer';

/** How much of a message that is too long stays its text. */
const OPENING_CHARS = 300;

export interface Job {
  parts: Part[];
  progress: Signal<number>;
  outcome: Signal<Upload | Error | undefined>;
  abort: AbortController;
}

/** By the key of their attachment. */
export const jobs = signal<Record<string, Job>>({});
/** Set when the user has sent, and the message waits for its uploads. */
export const waiting = signal(false);

export function attachPicked(files: File[]): void {
  complaint.value = '';
  for (const parts of group(files)) attach(parts);
}

export async function attachDropped(found: { entry: FileSystemEntry | null; file: File | null }[]): Promise<void> {
  complaint.value = '';
  for (const { entry, file } of found) {
    if (entry?.isDirectory) {
      await walk(entry as FileSystemDirectoryEntry).then(
        (parts) => attach(parts, entry.name),
        () => complain(`${entry.name} was not attached: the browser could not read it.`),
      );
    } else if (file) attach([{ path: file.name, blob: file }]);
  }
}

/** Attaches text. If that is refused, the text goes to the composer, and so is never lost. */
export function attachText(name: string, text: string): void {
  if (!attach(textParts(name, text), name, text)) draft.set(draft.text.value + text);
}

const textParts = (path: string, text: string): Part[] => [{ path, blob: new Blob([text]) }];

/** Sends the draft once it can go: with its uploads done, and its text attached if that is too long. */
export function sendWhenReady(): void {
  const text = draft.text.value;
  if (tooLong(text)) {
    if (!attach(textParts('message.txt', text), 'message.txt', text)) return;
    draft.set(`${[...text].slice(0, OPENING_CHARS).join('')}…\n\nThe whole message is in message.txt.`);
  }
  const lost = draft.attached.value.find(({ key, pending }) => pending && !jobs.value[key]);
  if (lost) complaint.value = `${lost.attachment.name} did not finish uploading. Remove it, or attach it again.`;
  else waiting.value = true;
}

export function remove(key: string): void {
  const { [key]: job, ...others } = jobs.value;
  job?.abort.abort();
  batch(() => {
    waiting.value = false;
    jobs.value = others;
    draft.attach(draft.attached.value.filter((other) => other.key !== key));
  });
}

export function retry(job: Job): void {
  job.outcome.value = undefined;
  const settle = (outcome: Upload | Error) => {
    job.outcome.value = outcome;
  };
  transfer(job.parts, (share) => (job.progress.value = share), job.abort.signal).then(settle, settle);
}

function complain(message: string): void {
  complaint.value = [complaint.peek(), message].filter(Boolean).join('\n');
}

/** Why an upload cannot start. The worker knows the other reasons, such as the type. */
function obstacle(parts: Part[], text = ''): string | undefined {
  const uploads = draft.attached.value.filter(({ attachment }) => !attachment.url);
  if (uploads.length >= MaxUploads) return `a message takes ${MaxUploads} uploads`;
  if (parts.length > MaxFolderFiles) return `it has more than ${count(MaxFolderFiles, 'file')}, which is the limit`;
  if (text.length > MaxUploadBytes) return 'it is larger than the limit of 10 MB';
  return parts.length === 0 ? 'it is empty' : undefined;
}

function attach(parts: Part[], name = parts[0]?.path.split('/')[0] ?? 'The folder', text?: string): boolean {
  const reason = obstacle(parts, text);
  if (reason) {
    complain(`${name} was not attached: ${reason}.`);
    return false;
  }
  const key = uuid();
  const kind = parts[0]?.path.includes('/') ? 'folder' : 'file';
  batch(() => {
    start(key, parts);
    draft.attach([...draft.attached.value, { key, attachment: { kind, name }, pending: true, text }]);
  });
  return true;
}

function start(key: string, parts: Part[]): void {
  const job: Job = { parts, progress: signal(0), outcome: signal(undefined), abort: new AbortController() };
  jobs.value = { ...jobs.peek(), [key]: job };
  retry(job);
}

/** Brings one attachment of the open draft up to date with its job. */
function follow(entry: Attached): void {
  const { key, attachment, text } = entry;
  const job = jobs.value[key];
  const outcome = job?.outcome.value;
  if (!job && text) start(key, textParts(attachment.name, text));
  if (!outcome || outcome instanceof Unreachable) return;
  if (outcome instanceof Error) {
    remove(key);
    complain(outcome.message);
    if (text) draft.set([text, draft.text.peek()].filter(Boolean).join('\n\n'));
    return;
  }
  const done = { key, attachment: outcome.attachment, skipped: outcome.skipped };
  draft.attach(draft.attached.peek().map((other) => (other === entry ? done : other)));
  // Only a picture's bytes are still of use, for its preview.
  if (job && outcome.attachment.kind !== 'image') job.parts = [];
}

effect(() => {
  const pending = draft.attached.value.filter((entry) => entry.pending);
  for (const entry of pending) follow(entry);
  if (pending.length > 0 || !waiting.value) return;
  waiting.value = false;
  // Nothing that sending reads is a reason to run this again.
  queueMicrotask(() => send(draft.text.value));
});

conversation.subscribe(() => {
  waiting.value = false;
});

connection.state.subscribe((state) => {
  if (state !== 'open') return;
  for (const job of Object.values(jobs.peek())) if (job.outcome.peek() instanceof Unreachable) retry(job);
});
