export interface Line {
  kind: 'hunk' | 'same' | 'added' | 'removed' | 'remark';
  text: string;
  /** The line's number: in the old file if it was removed, and otherwise in the new one. */
  number?: number;
}

/** Reads git's unified diff. Of its headers, only those that a reader would miss are kept. */
export function parseDiff(diff: string): Line[] {
  const lines: Line[] = [];
  let [before, after, inHunk] = [0, 0, false];
  for (const line of diff.split('\n')) {
    const hunk = /^@@ -(\d+)\S* \+(\d+)\S* @@ ?(.*)/.exec(line);
    const [sign, text] = [line.charAt(0), line.slice(1).replace(/\r$/, '')];
    if (hunk) {
      [before, after, inHunk] = [Number(hunk[1]), Number(hunk[2]), true];
      if (after > 1 && before > 1) lines.push({ kind: 'hunk', text: hunk[3] ?? '' });
    } else if (line.startsWith('diff ')) {
      inHunk = false;
    } else if (!inHunk) {
      if (line.startsWith('Binary files ')) lines.push({ kind: 'remark', text: 'This is a binary file.' });
      if (line.startsWith('new mode ')) lines.push({ kind: 'remark', text: `Its mode is now ${line.slice(-3)}.` });
    } else if (sign === '+') {
      lines.push({ kind: 'added', text, number: after++ });
    } else if (sign === '-') {
      lines.push({ kind: 'removed', text, number: before++ });
    } else if (sign === ' ') {
      before++;
      lines.push({ kind: 'same', text, number: after++ });
    } else if (sign === '\\') {
      lines.push({ kind: 'remark', text: 'No newline at the end of the file.' });
    }
  }
  return lines;
}
