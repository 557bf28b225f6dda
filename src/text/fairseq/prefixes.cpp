#include "prefixes.hpp"

#include <algorithm>

#include "line_file.hpp"
#include "strings.hpp"

namespace wisdom::text {
namespace {

// The words after which Moses leaves a full stop, beside the initials A to Z. One with a dot inside needs no entry.
constexpr std::string_view kEnglish =
    "Adj Adm Adv Apr Asst Aug Bart Bldg Brig Bros Capt Cmdr Col Comdr Con Corp Cpl Dec DR Dr Drs Ens Feb Gen Gov "
    "Hon Hosp Hr Insp Jan Jul Jun Lt Maj Mar Messrs Mlle MM Mme MR Mr MRS Mrs MS Ms Msgr Nos Nov Nr Oct Op Ord "
    "Pfc Ph Prof Pvt Rep Reps Res Rev rev Rs Rt Sen Sens Sep Sfc Sgt Sr St Supt Surg v vs";
constexpr std::string_view kEnglishBeforeNumbers = "Art No pp";
constexpr std::string_view kPolish =
    "Adw adw afr akad Al al am amer ang arch Art art artyst astr austr bałt bdb bm bp br bryg bryt bł Cd cd cdn "
    "centr ces chem chir chiń cyg cyt cyw czes czw czyt daw dcn dekl demokr det Dh dh diec dn Doc doc dol dop "
    "dost dosł dot Dr dr ds dst duszp dypl Dyr dyr Dyw dyw Dz dł egz ekol ekon elektr em ew fab farm fot fr gastr "
    "gat Gen gen geogr geol gimn gm godz gosp gr gram górn głęb hab hist hiszp hot Hr hr id im in Inż inż iron jn "
    "jw k kard kat katol kk kl kol kpc kpt kr krak kryt Ks ks kult laic Lek lek Mec mec med Mgr mgr n Nadkom "
    "nadkom Najśw najśw Nb nb niem Np np o OO Oo oO oo p pl pn Podkom podkom pok pol Por por pow poz Prof prof "
    "Prok prok Przyp przyp Ps ps Pt pt pw Płk płk Red red Reż reż Ryc ryc Rys rys Sp sp społ Spółdz spółdz spółgł "
    "st Stow stow Stoł stoł Szer szer tel tj Tow tow tzn Tzw tzw ub ul ur woj ww wyst wył wł zach zagr zak zakł "
    "zal zam zast zaw zazw zał zdr zew zewn zm zn zob Ć ćw ćwicz łac Ś Śp śp ŚW Św śW św Ź Ż żarg żyd żyw";
constexpr std::string_view kPolishBeforeNumbers = "Nr Tab l nr par pkt r s str tab ust";

constexpr std::string_view kOtherLanguages =
    "as bn ca cs de el es et fi fr ga gu hi hu is it kn lt lv ml mni mr nl or pa pt ro ru sk sl sv ta tdt te yue "
    "zh";

constexpr std::string_view kNumericOnly = "#NUMERIC_ONLY#";

}  // namespace

Prefixes built_in_prefixes(std::string_view language) {
  const bool polish = language == "pl";
  Prefixes prefixes;
  for (char initial = 'A'; initial <= 'Z'; ++initial) prefixes.always.emplace(1, initial);
  for (const auto word : split_at_spaces(polish ? kPolish : kEnglish)) prefixes.always.emplace(word);
  for (const auto word : split_at_spaces(polish ? kPolishBeforeNumbers : kEnglishBeforeNumbers)) {
    prefixes.before_numbers.emplace(word);
  }
  return prefixes;
}

bool lacks_prefixes(std::string_view language) {
  return std::ranges::count(split_at_spaces(kOtherLanguages), language) > 0;
}

Prefixes read_prefixes(const fs::path& path) {
  const LineFile file(path, "non-breaking prefixes",
                      "Give --nonbreaking-prefixes a file such as Moses' nonbreaking_prefix.de, in UTF-8.");
  Prefixes prefixes;
  for (const auto& line : file.lines()) {
    const auto words = split_words(line.text);
    if (words.empty() || words.front().starts_with('#')) continue;
    // No token has a space in it, so Moses' own lists have lines that never match.
    if (words.size() == 1) prefixes.always.emplace(words.front());
    if (words.size() == 2 && words.back() == kNumericOnly) prefixes.before_numbers.emplace(words.front());
  }
  if (prefixes.always.empty() && prefixes.before_numbers.empty()) throw file.fault("no line is a single word");
  return prefixes;
}

}  // namespace wisdom::text
