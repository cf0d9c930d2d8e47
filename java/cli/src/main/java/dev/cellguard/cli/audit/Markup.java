package dev.cellguard.cli.audit;

import java.util.List;
import java.util.Locale;
import org.apache.commons.text.StringEscapeUtils;

/** A piece of HTML. Only a template can hold tags: every other string that enters is escaped. */
final class Markup {
  private final String html;

  private Markup(String html) {
    this.html = html;
  }

  /** Fills a format string, whose attributes must be in double quotes. */
  @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the class path.
  static Markup of(String template, Object... values) {
    Object[] safe = new Object[values.length];
    for (int i = 0; i < values.length; i++) {
      Object value = values[i];
      safe[i] =
          value instanceof Markup || value instanceof Number
              ? value
              : StringEscapeUtils.escapeHtml4(value.toString());
    }
    return new Markup(String.format(Locale.ROOT, template, safe));
  }

  /** Takes HTML that is the program's own, such as a resource. */
  static Markup trusted(String html) {
    return new Markup(html);
  }

  static Markup join(List<Markup> parts) {
    return new Markup(String.join("\n", parts.stream().map(Markup::toString).toList()));
  }

  /** Fills a template once for each text. */
  static Markup each(String template, List<String> texts) {
    return join(texts.stream().map(text -> of(template, text)).toList());
  }

  @Override
  public String toString() {
    return html;
  }
}
