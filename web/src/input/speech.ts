// Dictation and reading aloud, which the browser does itself.
import { complaint, conversation, draft } from '../state/chat';
import { listening, Recognition, reading } from './hooks';

const reasons: Record<string, string> = {
  'not-allowed': 'Dictation needs the microphone. Allow it for this site, which must be on HTTPS or localhost.',
  'service-not-allowed': 'Dictation is turned off in this browser.',
  'audio-capture': 'No microphone was found.',
  'no-speech': 'Dictation heard nothing.',
  network: 'Dictation needs the browser’s speech service, which cannot be reached.',
};

let recognition: Recognizer | undefined;

export function toggleDictation(): void {
  if (recognition || !Recognition) {
    recognition?.stop();
    return;
  }
  const before = draft.text.value.replace(/(?<=\S)$/, ' ');
  let written = draft.text.value;
  const current = new Recognition();
  current.lang = navigator.language;
  current.continuous = current.interimResults = true;
  current.onresult = ({ results }) => {
    written = before + Array.from(results, (result) => result[0]?.transcript.trim()).join(' ');
    draft.set(written);
  };
  // A late result must not undo what the user has typed, or come back after they have sent.
  const leave = draft.text.subscribe((text) => {
    if (text === written) return;
    current.onresult = null;
    current.abort();
  });
  current.onerror = ({ error }) => {
    if (error !== 'aborted') complaint.value = reasons[error] ?? `Dictation failed: ${error}.`;
  };
  current.onend = () => {
    leave();
    recognition = undefined;
    listening.value = false;
  };
  recognition = current;
  listening.value = true;
  current.start();
}

/** Reads an answer as it is drawn, and so without Markdown's signs. Blocks of code are left out. */
export function toggleReading(id: string): void {
  speechSynthesis.cancel();
  reading.value = reading.value === id ? '' : id;
  const answer = document.querySelector(`[data-item="${CSS.escape(id)}"] > div`);
  if (!reading.value || !answer) return;
  const copy = answer.cloneNode(true) as HTMLElement;
  for (const code of copy.querySelectorAll('.code, pre')) code.remove();
  for (const block of copy.querySelectorAll('p, li, h1, h2, h3, h4, h5, h6, tr, br')) block.after('\n');
  for (const cell of copy.querySelectorAll('td, th')) cell.after(', ');
  // Some voices give up on a long utterance.
  const sentences = copy.textContent.split(/\n|(?<=[.!?])\s/).filter((sentence) => sentence.trim());
  const finish = () => {
    if (reading.value === id) reading.value = '';
  };
  if (sentences.length === 0) finish();
  sentences.forEach((sentence, index) => {
    const utterance = new SpeechSynthesisUtterance(sentence);
    if (index === sentences.length - 1) utterance.onend = finish;
    utterance.onerror = ({ error }) => {
      if (error === 'canceled' || error === 'interrupted') return;
      complaint.value = `This browser could not read aloud: ${error}.`;
      finish();
    };
    speechSynthesis.speak(utterance);
  });
}

conversation.subscribe(() => {
  recognition?.abort();
  if (reading.peek()) toggleReading(reading.peek());
});
