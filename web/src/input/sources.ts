// What each of @, # and / offers.
import { commands } from '../chat/commands';
import { openPanel } from '../panels/Overlay';
import type { Attachment, Mode } from '../protocol';
import { attempt, configure, connection, conversation, draft } from '../state/chat';
import { uuid } from '../state/uuid';
import { baseName } from '../ui/format';
import type { GlyphName } from './Glyph';
import { pickFiles } from './hooks';

export interface Suggestion {
  icon: GlyphName;
  name: string;
  detail?: string;
  /** What replaces the word that is being typed. */
  text: string;
  run?(): void;
}

export interface Offer {
  suggestions: Suggestion[];
  note?: string;
  /** Whether asking again may give more. */
  stale?: boolean;
}

export interface Source {
  title: string;
  /** How long typing must pause before it is asked. */
  pause: number;
  find(query: string): Promise<Offer>;
}

const files: Source = {
  title: 'Files and folders',
  pause: 0,
  async find(query) {
    const { paths, stale, partial } = await connection.request('files', { ...conversation.value.where(), query });
    const suggestions = (paths ?? []).map((path): Suggestion => {
      const name = baseName(path);
      const icon = path.endsWith('/') ? 'folder' : 'file';
      const text = /\s/.test(path) ? `@"${path}" ` : `@${path} `;
      return { icon, name, detail: path.slice(0, path.lastIndexOf(name)), text };
    });
    return { suggestions, stale, note: partial ? 'This directory is too large to search all of it.' : undefined };
  },
};

function refer(attachment: Attachment): void {
  const others = draft.attached.value.filter((other) => other.attachment.url !== attachment.url);
  draft.attach([...others, { key: uuid(), attachment }]);
}

const issues: Source = {
  title: 'Issues and pull requests',
  // GitHub allows 30 searches a minute.
  pause: 300,
  async find(query) {
    const found = await connection.request('issues', {
      query,
      repository: conversation.value.session.value?.repository,
    });
    const suggestions = (found.issues ?? []).map(({ repository, attachment }): Suggestion => {
      const reference = `${repository}#${attachment.number}`;
      const detail = `${reference} · ${attachment.state}`;
      return {
        icon: attachment.kind,
        name: attachment.name,
        detail,
        text: `${reference} `,
        run: () => refer(attachment),
      };
    });
    return { suggestions };
  },
};

const mode = (chosen: Mode) => () => attempt(configure({ mode: chosen }));
const compact = () => attempt(connection.request('compact', { session: conversation.value.id }));

const builtIn: [name: string, detail: string, run: () => void][] = [
  ['new', 'Start a new chat', commands.newChat.onClick],
  ['changes', 'Review the workspace’s diff', () => openPanel('changes')],
  ['attach', 'Attach files', () => pickFiles()],
  ['ask', 'Approve each change yourself', mode('ask')],
  ['plan', 'Agree on a plan first', mode('plan')],
  ['autopilot', 'Let Copilot run every tool unasked', mode('autopilot')],
  ['fleet', 'Work with several agents at once', mode('fleet')],
  ['compact', 'Summarise the conversation to free context', compact],
  ['usage', 'Show tokens, cost and quota', () => openPanel('usage')],
  ['cwd', 'Choose the working directory', () => openPanel('directory')],
  ['sessions', 'Find a session', commands.sessions.onClick],
  ['settings', 'Open the settings', commands.settings.onClick],
  ['help', 'Show the keyboard shortcuts', () => openPanel('keys')],
];

const palette: Source = {
  title: 'Commands and prompt files',
  pause: 0,
  async find(query) {
    const all = builtIn.map(([name, detail, run]): Suggestion => ({ icon: 'slash', name, detail, text: '', run }));
    let note: string | undefined;
    try {
      const { files } = await connection.request('promptFiles', { path: conversation.value.directory.value });
      const own = (files ?? []).map(({ name, description, text }): Suggestion => {
        return { icon: 'file', name, detail: description || 'Prompt file', text: `${text.trim()} ` };
      });
      all.unshift(...own);
    } catch (error) {
      note = `Your prompt files are missing here. ${(error as Error).message}`;
    }
    const wanted = query.toLowerCase();
    const place = ({ name }: Suggestion) => (name === wanted ? 0 : name.toLowerCase().indexOf(wanted) + 1 || -1);
    return { suggestions: all.filter((one) => place(one) >= 0).sort((a, b) => place(a) - place(b)), note };
  },
};

export const sources: Record<string, Source> = { '@': files, '#': issues, '/': palette };
