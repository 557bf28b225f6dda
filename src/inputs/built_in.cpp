#include "built_in.hpp"

#include <array>

namespace wisdom::inputs {

std::span<const std::string_view> built_in_sentences() {
  // The first is of middling length, since it is the one that `first_inference` times.
  static constexpr auto kSentences = std::to_array<std::string_view>({
      "The bakery on the corner sells out of rye bread before nine.",
      "Thank you!",
      "Where is my parcel?",
      "This kettle broke after one week.",
      "I loved the ending, but the middle dragged.",
      "Could you move our meeting from Tuesday to Thursday afternoon?",
      "Heavy rain closed the coast road, so the ferry left without half of its passengers.",
      "She fixed the leak with tape, a spoon and more patience than anyone thought she had.",
      "Order 4417 was charged twice on 3 March; please refund $28.50 to the card that I paid with.",
      "The committee read all forty proposals, argued for two days, and in the end chose the cheapest one, which "
      "nobody had liked at the start.",
      "When the library moved to the old railway station, the neighbours carried the books across town by hand, in a "
      "line almost a mile long, and not a single volume was lost, although one cookery book arrived a day late.",
      "We had planned to reach the hut before dark, but the path was washed out below the second bridge, and the "
      "detour through the forest took three hours. By the time we saw the lamp in the window, the soup was gone and "
      "the only free beds were beside the door. Still, the warden made us tea, dried our boots on the stove, and "
      "woke us early enough to watch the sun come up over a valley full of cloud.",
  });
  return kSentences;
}

Workload built_in_pairs() {
  const auto pair = [](const char* question, std::size_t passage) {
    return protocol::Input{.text = question, .pair = std::string(built_in_sentences()[passage])};
  };
  return {.inputs = {pair("What closed the coast road?", 6), pair("What does the bakery sell out of?", 0),
                     pair("When did the kettle break?", 3), pair("How much is to be refunded?", 8),
                     pair("How many proposals did the committee read?", 9), pair("Where did the library move to?", 10),
                     pair("Who made tea for the walkers?", 11)},
          .notes = {"The inputs are built-in pairs of a question and a passage; --pairs gives your own."}};
}

std::vector<std::string> built_in_labels() { return {"food", "shopping", "travel", "work"}; }

}  // namespace wisdom::inputs
