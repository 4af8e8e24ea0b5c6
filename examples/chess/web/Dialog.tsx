import { type MouseEvent, type ReactNode, useLayoutEffect, useRef } from "react";

/** A modal dialog. Escape or Cancel closes it, and the focus then goes back to where it was. */
export function Dialog({ title, onCancel, children }: { title: string; onCancel(): void; children: ReactNode }) {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current!;
    dialog.showModal();
    return () => dialog.close();
  }, []);

  // It may open under the pointer, between the two clicks of a double click.
  function ignoreSecondClick(event: MouseEvent) {
    if (event.detail < 2) return;
    event.preventDefault();
    event.stopPropagation();
  }

  return (
    <dialog
      ref={ref}
      aria-label={title}
      onCancel={onCancel}
      onMouseDownCapture={ignoreSecondClick}
      onClickCapture={ignoreSecondClick}
    >
      <h2>{title}</h2>
      <div className="answers">
        <button onClick={onCancel}>Cancel</button>
        {children}
      </div>
    </dialog>
  );
}
