# Puts each file of IN into TABLE, and gets it back into OUT.
require 'stringio'

Dir.children(IN).each do |row|
  put TABLE, row, 'f:data', File.binread(File.join(IN, row))

  shown = $stdout = StringIO.new
  get TABLE, row, 'f:data'
  $stdout = STDOUT
  # The shell spells a byte that is not printable as \xNN.
  text = shown.string.partition('value=').last.lines.first.chomp
  bytes = org.apache.hadoop.hbase.util.Bytes.toBytesBinary(text)
  File.binwrite(File.join(OUT, row), String.from_java_bytes(bytes))
end
exit
