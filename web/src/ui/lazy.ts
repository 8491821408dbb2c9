import { signal } from '@preact/signals';

/** Counts the downloads that have failed. */
export const failedLoads = signal(0);

export interface Lazy<Module> {
  /** The module once it has arrived. Reading it starts the download, and redraws the reader when that ends. */
  readonly value: Module | undefined;
  readonly failed: boolean;
  load(): void;
}

/** Wraps an import(), which the build turns into a file that is fetched on first use. */
export function lazy<Module>(importer: () => Promise<Module>): Lazy<Module> {
  const outcome = signal<{ module?: Module } | undefined>(undefined);
  let started = false;

  function load(): void {
    if (started) return;
    started = true;
    importer().then(
      (module) => {
        outcome.value = { module };
      },
      () => {
        outcome.value ??= {};
        started = false;
        failedLoads.value++;
      },
    );
  }

  return {
    load,
    get value() {
      if (!outcome.value?.module) load();
      return outcome.value?.module;
    },
    get failed() {
      return !!outcome.value && !outcome.value.module;
    },
  };
}
