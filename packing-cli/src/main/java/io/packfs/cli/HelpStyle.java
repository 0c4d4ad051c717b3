package io.packfs.cli;

import java.util.List;
import picocli.CommandLine.Help;
import picocli.CommandLine.Help.Ansi.IStyle;
import picocli.CommandLine.Help.Ansi.Text;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;

/** Lays out every command's help alike, with {@code -D key=value} as users write it. */
final class HelpStyle extends Help {
  HelpStyle(CommandSpec command, ColorScheme colors) {
    super(command, colors);
    if (command.parent() != null) {
      command
          .usageMessage()
          .synopsisHeading("%nUsage: ")
          .abbreviateSynopsis(true)
          .descriptionHeading("%n")
          .parameterListHeading("%n")
          .optionListHeading(command.positionalParameters().isEmpty() ? "%n" : "");
    }
  }

  @Override
  public IParamLabelRenderer parameterLabelRenderer() {
    IParamLabelRenderer usual = super.parameterLabelRenderer();
    return new IParamLabelRenderer() {
      @Override
      public Text renderParameterLabel(ArgSpec argument, Ansi ansi, List<IStyle> styles) {
        return argument.isOption() && argument.arity().max() > 0
            ? ansi.text(separator() + argument.paramLabel())
            : usual.renderParameterLabel(argument, ansi, styles);
      }

      @Override
      public String separator() {
        return " ";
      }
    };
  }
}
