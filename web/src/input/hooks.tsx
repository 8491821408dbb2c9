// The part of attaching, completing and speaking that is in the first load: it notices that one of them is
// wanted, and fetches the rest.
import { signal } from '@preact/signals';
import type { VNode } from 'preact';
import { openPanel } from '../panels/Overlay';
import { type Attachment, MaxPromptChars } from '../protocol';
import { complaint, draft } from '../state/chat';
import { IconButton } from '../ui/Icon';
import { lazy } from '../ui/lazy';
import { wide } from '../ui/viewport';
import { listenForShortcuts } from './shortcuts';

const tray = lazy(() => import('./Tray'));
const attached = lazy(() => import('./Attached'));
const suggestions = lazy(() => import('./Suggestions'));

export const listening = signal(false);
export const Recognition = window.SpeechRecognition ?? window.webkitSpeechRecognition;

function unloaded(): void {
  complaint.value = 'This part of the app could not be loaded. Check your connection, or reload the page.';
}

export function withUploads(use: (uploads: typeof import('./uploads')) => unknown): void {
  import('./uploads').then(use, unloaded);
}

/** What was picked, dropped or pasted, until it has joined the draft or been refused. */
export const arriving = new Set<Promise<unknown>>();

function bring(attach: (uploads: typeof import('./uploads')) => unknown, failed = unloaded): void {
  const arrival = import('./uploads').then(attach, failed).finally(() => arriving.delete(arrival));
  arriving.add(arrival);
}

export function withSpeech(use: (speech: typeof import('./speech')) => unknown): void {
  import('./speech').then(use, unloaded);
}

export function tooLong(text: string): boolean {
  return text.length > MaxPromptChars && [...text].length > MaxPromptChars;
}

const picker = document.getElementById('picker') as HTMLInputElement;

export function pickFiles(from?: 'camera' | 'folder'): void {
  picker.webkitdirectory = from === 'folder';
  picker.accept = from === 'camera' ? 'image/*' : '';
  if (from === 'camera') picker.setAttribute('capture', 'environment');
  else picker.removeAttribute('capture');
  picker.click();
}

export function listenForInput(field: HTMLTextAreaElement): void {
  listenForShortcuts();
  picker.onchange = () => {
    const files = [...(picker.files ?? [])];
    picker.value = '';
    bring(({ attachPicked }) => attachPicked(files));
  };

  // A transfer can be read only during its event.
  const take = (event: Event, { items }: DataTransfer) => {
    event.preventDefault();
    const found = [...items].map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
    bring(({ attachDropped }) => attachDropped(found));
  };
  field.onpaste = (event) => {
    const data = event.clipboardData;
    if (!data || field.readOnly) return;
    const text = data.getData('text/plain');
    if (tooLong(text)) {
      event.preventDefault();
      bring(
        ({ attachText }) => attachText('pasted.txt', text),
        () => draft.set(draft.text.value + text),
      );
      // A spreadsheet offers its cells as text, as HTML and as a picture. The text is what was meant.
    } else if (data.files.length > 0 && !(text && data.types.includes('text/html'))) take(event, data);
  };
  const drag = (event: DragEvent) => {
    const data = event.dataTransfer;
    if (!data?.types.includes('Files')) return;
    event.preventDefault();
    field.form?.classList.toggle('dropping', event.type === 'dragover');
    if (event.type === 'drop' && !field.readOnly) take(event, data);
  };
  for (const type of ['dragover', 'dragleave', 'drop'] as const) addEventListener(type, drag);
}

/** What is above the text: the list that completes it, and its attachments. */
export function Extras(): VNode {
  const Suggestions = /^\/|[@#]/.test(draft.text.value) && suggestions.value?.Suggestions;
  const Tray = draft.attached.value.length > 0 && tray.value?.Tray;
  return (
    <>
      {Suggestions && <Suggestions />}
      {Tray && <Tray />}
    </>
  );
}

export function Attachments({ list }: { list: Attachment[] | undefined }): VNode | null {
  const Attached = list?.length && attached.value?.Attached;
  return Attached ? <Attached list={list} /> : null;
}

export function Add(): VNode {
  return <IconButton icon="plus" label="Attach and more" onClick={() => openPanel('add')} />;
}

/** A phone's bar has no room for it until it is on, and its keyboard has a microphone too. */
export function Dictate(): VNode | null {
  if (!Recognition || !(wide.value || listening.value)) return null;
  return (
    <span class={listening.value ? 'dictate listening' : 'dictate'}>
      <IconButton
        icon="microphone"
        label={listening.value ? 'End dictation' : 'Dictate'}
        onClick={() => withSpeech(({ toggleDictation }) => toggleDictation())}
      />
    </span>
  );
}

/** The id of the answer that is being read aloud. */
export const reading = signal('');

export function ReadAloud({ id }: { id: string }): VNode | null {
  if (!window.speechSynthesis) return null;
  const now = reading.value === id;
  return (
    <IconButton
      icon={now ? 'stop' : 'speaker'}
      label={now ? 'End reading' : 'Read aloud'}
      onClick={() => withSpeech(({ toggleReading }) => toggleReading(id))}
    />
  );
}
