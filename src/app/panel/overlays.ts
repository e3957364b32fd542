import type { ReactElement } from 'react';
import { Observable } from './observable.ts';

export interface Shape {
  /** The most columns that it takes. */
  readonly cols: number;
  /**
   * `tall` keeps its height whatever it holds. `low` stands on the footer. `pane` is docked where there is room. `full`
   * takes all but the footer, and alone knows where the mouse is.
   */
  readonly stance?: 'tall' | 'low' | 'pane' | 'full';
  /** The agent is not dimmed behind it. Nor is it behind a `low` one. */
  readonly unveiled?: boolean;
}

export const NARROW: Shape = { cols: 76 };
export const WIDE: Shape = { cols: 104 };

/** A view that takes the keyboard until it is closed. It is mounted as an Ink root of its own, in a `Sheet`. */
export interface Overlay extends Shape {
  readonly view: ReactElement;
}

/** The open overlays. The top one is shown, and closing it goes back to the one beneath, as that was left. */
export class Overlays {
  readonly stack = new Observable<readonly Overlay[]>([]);

  get top(): Overlay | undefined {
    return this.stack.value.at(-1);
  }

  has(overlay: Overlay): boolean {
    return this.stack.value.includes(overlay);
  }

  push(overlay: Overlay): void {
    this.stack.set([...this.stack.value, overlay]);
  }

  /** Closes all that is open, and opens this. */
  show(overlay: Overlay): void {
    this.stack.set([overlay]);
  }

  closeAll(): void {
    this.stack.set([]);
  }

  /** Closes an overlay, or puts another in its place. Does nothing if the user has closed it already. */
  close(overlay: Overlay, replacement?: Overlay): void {
    this.stack.set(this.stack.value.flatMap((each) => (each === overlay ? (replacement ?? []) : each)));
  }
}
