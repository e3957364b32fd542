import { createContext, useContext, useSyncExternalStore } from 'react';
import { FrameContext } from '../../components/sheet.tsx';
import type { Observable } from './observable.ts';
import type { Panel } from './panel.ts';
import type { State } from './state.ts';

export const PanelContext = createContext<Panel | undefined>(undefined);

export function usePanel(): Panel {
  const panel = useContext(PanelContext);
  if (!panel) throw new Error('A view was mounted outside the cockpit.');
  return panel;
}

/** A part of the cockpit's state. The view renders again when that part changes. */
export function usePanelState<Part>(select: (state: State) => Part): Part {
  return useObserved(usePanel().store.shown, select);
}

/** Closes the overlay that the view is in. */
export function useClose(): () => void {
  const { close } = useContext(FrameContext);
  return () => close?.();
}

/** Renders again when what `select` takes from the value changes. It must not build a new object. */
export function useObserved<T, Part>(observable: Observable<T>, select: (value: T) => Part): Part {
  return useSyncExternalStore(observable.subscribe, () => select(observable.value));
}
