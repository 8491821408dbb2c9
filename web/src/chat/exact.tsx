// Text that must be read exactly as a machine will take it: commands, diffs and output.
import type { ComponentChild, VNode } from 'preact';

/** Characters that draw nothing, pass for a space or reorder their neighbours, but not tabs and newlines. */
const deceptive = /((?![\t\n ])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])/u;

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what it removes.
const escapes = /\x1b(?:\[[0-?]*[ -/]*[@-~]?|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[ -/]*[0-~]?)/g;

/** Replaces each character that could hide what a command does with its code point. */
export function reveal(text: string): ComponentChild[] {
  return text.split(deceptive).map((part, index) => {
    if (index % 2 === 0) return part;
    const code = part.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0');
    return (
      <mark key={index} class="control">
        U+{code}
      </mark>
    );
  });
}

/** Output as a terminal would leave it: without escape sequences, and only a progress line's last state. */
export function settle(output: string): string {
  const lastState = (line: string) => line.split('\r').findLast(Boolean) ?? '';
  return output.replace(escapes, '').split('\n').map(lastState).join('\n').trimEnd();
}

const lineKinds: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'meta' };

/** `named` says that the file's path is shown already, so that a diff of one file needs no header. */
export function Diff({ diff, named }: { diff: string; named: boolean }): VNode {
  const oneFile = named && diff.match(/^diff --git /gm)?.length === 1;
  const noise = oneFile ? /^(diff --git |index |--- |\+\+\+ |$)/ : /^(diff --git |index |$)/;
  // Runs of like lines share an element. Inside a hunk, "--- x" is a removed line and not a header.
  const runs: { kind: string; text: string }[] = [];
  let inHunk = false;
  for (const line of diff.replace(/^\n+|\n$/g, '').split('\n')) {
    inHunk = line.startsWith('@@') || (inHunk && !line.startsWith('diff '));
    if (!inHunk && noise.test(line)) continue;
    const kind = inHunk ? (lineKinds[line.charAt(0)] ?? '') : 'meta';
    const last = runs.at(-1);
    if (last?.kind === kind) last.text += `${line}\n`;
    else runs.push({ kind, text: `${line}\n` });
  }
  return (
    <pre class="diff">
      {runs.map(({ kind, text }, index) => (
        <span key={index} class={kind}>
          {reveal(text)}
        </span>
      ))}
    </pre>
  );
}
