import { CountersignError } from '../base/errors.ts';
import type { Preview } from '../base/preview.ts';
import type { Gate } from './gate.ts';

/** A gate that looks only when the daemon says that the call would be a card, and then asks again with what it saw. */
export function previewing(gate: Gate, look: () => Promise<Preview>): Gate {
  return {
    ...gate,
    async ask(request, options) {
      try {
        return await gate.ask({ ...request, canPreview: true }, options);
      } catch (error) {
        if (!(error instanceof CountersignError && error.code === 'preview-needed')) throw error;
      }
      return gate.ask({ ...request, preview: await look() }, options);
    },
  };
}
