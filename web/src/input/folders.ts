import { MaxFolderFiles } from '../protocol';
import type { Part } from './transfer';

/** What tools put in a project. It is never what was meant, and would alone pass every limit. */
const GENERATED = new Set(['.git', 'node_modules', '.venv', '__pycache__', '.DS_Store']);

/** Groups what a file picker returned into uploads: each file alone, or a folder's together. */
export function group(files: File[]): Part[][] {
  if (!files[0]?.webkitRelativePath) return files.map((blob) => [{ path: blob.name, blob }]);
  const parts = files.map((blob) => ({ path: blob.webkitRelativePath, blob }));
  const generated = (name: string, depth: number) => depth > 0 && GENERATED.has(name);
  return [parts.filter(({ path }) => !path.split('/').some(generated))];
}

/** Reads a dropped folder, and stops once it is past the limit. */
export async function walk(folder: FileSystemDirectoryEntry, parts: Part[] = []): Promise<Part[]> {
  const reader = folder.createReader();
  for (;;) {
    // Each call returns the next hundred or so.
    const entries = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (entries.length === 0) return parts;
    for (const entry of entries) {
      if (parts.length > MaxFolderFiles) return parts;
      if (GENERATED.has(entry.name)) continue;
      if (entry.isDirectory) {
        await walk(entry as FileSystemDirectoryEntry, parts);
      } else {
        const blob = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
        parts.push({ path: entry.fullPath.slice(1), blob });
      }
    }
  }
}
