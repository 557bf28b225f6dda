#include "wisdom/checkpoint/pickle.hpp"

#include <charconv>

#include "cursor.hpp"
#include "pickle_opcodes.hpp"

namespace wisdom::checkpoint::pickle {
namespace {

/// Python's stack machine. It neither recurses nor copies a value, so its work is linear in the instructions.
class Machine {
 public:
  Machine(Bytes bytes, const fs::path& path) : size_(bytes.size()), path_(path), input_(bytes, path, "its pickle") {}

  Pickle run() && {
    for (std::size_t count = 0; count < kMaxInstructions; ++count) {
      const auto opcode = input_.read<Opcode>();
      if (opcode != Opcode::stop) {
        execute(opcode);
        continue;
      }
      pickle_.root = pop();
      pickle_.size_bytes = position();
      return std::move(pickle_);
    }
    throw over_limit(kMaxInstructions, "instructions");
  }

 private:
  using Items = std::vector<const Value*>;

  void execute(Opcode opcode);

  [[nodiscard]] std::size_t position() const { return size_ - input_.rest().size(); }

  [[nodiscard]] Error malformed(std::string_view cause) const {
    return damaged(path_, fmt::format("its pickle {} at byte {}", cause, position()));
  }

  [[nodiscard]] Error over_limit(std::size_t limit, std::string_view what) const {
    return unsupported(path_, fmt::format("its pickle is over the limit of {} {}", limit, what));
  }

  Value* make(Value value) {
    if (pickle_.values.size() == kMaxValues) throw over_limit(kMaxValues, "values");
    return &pickle_.values.emplace_back(std::move(value));
  }

  void push(Value value) { stack_.push_back(make(std::move(value))); }

  [[nodiscard]] std::size_t above_mark() const { return stack_.size() - (marks_.empty() ? 0 : marks_.back()); }

  void require(std::size_t count) const {
    if (count > above_mark()) throw malformed("uses a value that it never made");
  }

  [[nodiscard]] Value* top() const {
    require(1);
    return stack_.back();
  }

  Value* pop() {
    auto* value = top();
    stack_.pop_back();
    return value;
  }

  Items pop(std::size_t count) {
    require(count);
    Items items(stack_.end() - static_cast<std::ptrdiff_t>(count), stack_.end());
    stack_.resize(stack_.size() - count);
    return items;
  }

  void mark() {
    if (marks_.size() == kMaxNesting) throw over_limit(kMaxNesting, "levels of nesting");
    marks_.push_back(stack_.size());
  }

  Items pop_to_mark() {
    if (marks_.empty()) throw malformed("closes a container that it never opened");
    auto items = pop(above_mark());
    marks_.pop_back();
    return items;
  }

  void remember(std::size_t index) {
    if (index >= kMaxValues) throw over_limit(kMaxValues, "values");
    if (index >= memo_.size()) memo_.resize(index + 1);
    memo_[index] = top();
  }

  void recall(std::size_t index) {
    if (index >= memo_.size() || memo_[index] == nullptr) throw malformed("refers to a value that it never stored");
    stack_.push_back(memo_[index]);
  }

  /// Objects pass for any container, since their class may derive from one.
  void fill(Kind kind, const Items& items) {
    auto& target = *top();
    const bool keyed = kind == Kind::dict;
    const bool fits =
        target.kind == kind || (target.kind == Kind::object && (target.keyed == keyed || target.items.empty()));
    if (!fits || (keyed && items.size() % 2 != 0)) throw malformed("puts items where they do not fit");
    target.keyed = keyed;
    target.items.insert(target.items.end(), items.begin(), items.end());
  }

  /// `parts` starts with the callee and its arguments.
  void record_call(const Items& parts) {
    if (parts[1]->kind != Kind::tuple) throw malformed("has a call without arguments");
    push({.kind = Kind::object, .callee = parts[0], .arguments = parts[1]});
  }

  void record_old_style_instance(Items parts) {
    if (parts.empty()) throw malformed("has an instance without a class");
    const auto* callee = parts.front();
    parts.erase(parts.begin());
    record_call({callee, make({.kind = Kind::tuple, .items = std::move(parts)})});
  }

  void build() {
    const auto* state = pop();
    if (top()->kind != Kind::object) throw malformed("gives attributes to what is no object");
    top()->state = state;
  }

  void push_global(std::string_view module, std::string_view name) {
    push({.kind = Kind::global, .text = name, .module = module});
  }

  void push_integer(std::int64_t number) { push({.kind = Kind::integer, .integer = number}); }

  template <class Length>
  void push_string(Kind kind) {
    push({.kind = kind, .text = input_.text(input_.read<Length>())});
  }

  void push_long(std::size_t size) {
    const auto digits = input_.text(size);
    if (size > sizeof(std::int64_t)) return push({.kind = Kind::big_integer, .text = digits});
    std::int64_t number = size > 0 && static_cast<signed char>(digits.back()) < 0 ? -1 : 0;
    std::memcpy(&number, digits.data(), size);
    push_integer(number);
  }

  void push_decimal() {
    auto digits = input_.line();
    if (digits == "00" || digits == "01") return push({.kind = Kind::boolean, .integer = digits == "01" ? 1 : 0});
    if (digits.ends_with('L')) digits.remove_suffix(1);
    std::int64_t number = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    if (error != std::errc() || end != digits.data() + digits.size()) throw malformed("has an unreadable number");
    push_integer(number);
  }

  std::size_t size_;
  const fs::path& path_;
  Cursor input_;
  Pickle pickle_;
  std::vector<Value*> stack_;
  std::vector<std::size_t> marks_;
  std::vector<Value*> memo_;
};

void Machine::execute(Opcode opcode) {
  // clang-format off
  switch (opcode) {
    case Opcode::proto: input_.skip(1); return;
    case Opcode::frame: input_.skip(sizeof(std::uint64_t)); return;
    case Opcode::mark: return mark();
    case Opcode::pop: above_mark() == 0 ? pop_to_mark() : pop(1); return;
    case Opcode::pop_mark: pop_to_mark(); return;

    case Opcode::binput: return remember(input_.read<std::uint8_t>());
    case Opcode::long_binput: return remember(input_.read<std::uint32_t>());
    case Opcode::memoize: return remember(memo_.size());
    case Opcode::binget: return recall(input_.read<std::uint8_t>());
    case Opcode::long_binget: return recall(input_.read<std::uint32_t>());

    case Opcode::none: return push({});
    case Opcode::newtrue: return push({.kind = Kind::boolean, .integer = 1});
    case Opcode::newfalse: return push({.kind = Kind::boolean});
    case Opcode::binint: return push_integer(input_.read<std::int32_t>());
    case Opcode::binint1: return push_integer(input_.read<std::uint8_t>());
    case Opcode::binint2: return push_integer(input_.read<std::uint16_t>());
    case Opcode::long1: return push_long(input_.read<std::uint8_t>());
    case Opcode::long4: return push_long(input_.read<std::uint32_t>());
    case Opcode::decimal_int: case Opcode::decimal_long: return push_decimal();
    case Opcode::binfloat:
      return push({.kind = Kind::real, .real = std::bit_cast<double>(__builtin_bswap64(input_.read<std::uint64_t>()))});

    case Opcode::short_binunicode: case Opcode::short_binstring: return push_string<std::uint8_t>(Kind::text);
    case Opcode::binunicode: case Opcode::binstring: return push_string<std::uint32_t>(Kind::text);
    case Opcode::binunicode8: return push_string<std::uint64_t>(Kind::text);
    case Opcode::short_binbytes: return push_string<std::uint8_t>(Kind::bytes);
    case Opcode::binbytes: return push_string<std::uint32_t>(Kind::bytes);
    case Opcode::binbytes8: case Opcode::bytearray8: return push_string<std::uint64_t>(Kind::bytes);

    case Opcode::empty_tuple: return push({.kind = Kind::tuple});
    case Opcode::tuple1: return push({.kind = Kind::tuple, .items = pop(1)});
    case Opcode::tuple2: return push({.kind = Kind::tuple, .items = pop(2)});
    case Opcode::tuple3: return push({.kind = Kind::tuple, .items = pop(3)});
    case Opcode::tuple: return push({.kind = Kind::tuple, .items = pop_to_mark()});
    case Opcode::empty_list: return push({.kind = Kind::list});
    case Opcode::append: return fill(Kind::list, pop(1));
    case Opcode::appends: return fill(Kind::list, pop_to_mark());
    case Opcode::empty_dict: return push({.kind = Kind::dict, .keyed = true});
    case Opcode::setitem: return fill(Kind::dict, pop(2));
    case Opcode::setitems: return fill(Kind::dict, pop_to_mark());
    case Opcode::empty_set: return push({.kind = Kind::set});
    case Opcode::additems: return fill(Kind::set, pop_to_mark());
    case Opcode::frozenset: return push({.kind = Kind::set, .items = pop_to_mark()});

    case Opcode::global: { const auto module = input_.line(); return push_global(module, input_.line()); }
    case Opcode::stack_global: { const auto names = pop(2); return push_global(names[0]->text, names[1]->text); }
    case Opcode::reduce: case Opcode::newobj: return record_call(pop(2));
    case Opcode::newobj_ex: return record_call(pop(3));
    case Opcode::obj: return record_old_style_instance(pop_to_mark());
    case Opcode::build: return build();
    case Opcode::binpersid: return push({.kind = Kind::persistent, .arguments = pop()});
    default: throw malformed(fmt::format("has the unknown instruction {:#04x}", static_cast<unsigned>(opcode)));
  }
  // clang-format on
}

}  // namespace

Pickle read(Bytes bytes, const fs::path& path) { return Machine(bytes, path).run(); }

}  // namespace wisdom::checkpoint::pickle
