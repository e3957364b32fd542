const UNSAFE = /[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufdd0]/g;

/** Control characters are shown rather than dropped, so that nothing can hide in a diff or a command. */
export function visible(text: string): string {
  return text.replace(UNSAFE, (char) => {
    if (char === '\t') return '    ';
    return char < ' ' ? String.fromCharCode(0x2400 + char.charCodeAt(0)) : '\ufffd';
  });
}
