/** Whether the user has begun a message that they have not sent, judged by their keys alone. */
export class Draft {
  private length = 0;

  get begun(): boolean {
    return this.length > 0;
  }

  typed(text: string): void {
    for (const char of text.replace(/\x1b(?:\[[\d;:<?]*[@-~]|O.|[\s\S])?/g, '')) {
      // Enter, Ctrl+C and Ctrl+U
      if (/[\r\x03\x15]/.test(char)) this.clear();
      else if (/[\x7f\b]/.test(char)) this.length = Math.max(0, this.length - 1);
      else if (char >= ' ') this.length++;
    }
  }

  clear(): void {
    this.length = 0;
  }
}
